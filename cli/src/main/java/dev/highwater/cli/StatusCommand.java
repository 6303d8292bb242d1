package dev.highwater.cli;

import picocli.CommandLine.Command;

@Command(name = "status", hidden = true)
final class StatusCommand {}
