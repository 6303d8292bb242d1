package dev.highwater.cli;

import picocli.CommandLine.Command;

@Command(name = "apply", hidden = true)
final class ApplyCommand {}
