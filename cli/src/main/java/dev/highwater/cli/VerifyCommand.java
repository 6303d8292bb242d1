package dev.highwater.cli;

import picocli.CommandLine.Command;

@Command(name = "verify", hidden = true)
final class VerifyCommand {}
