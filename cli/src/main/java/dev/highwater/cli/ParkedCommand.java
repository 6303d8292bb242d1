package dev.highwater.cli;

import picocli.CommandLine.Command;

@Command(name = "parked", hidden = true)
final class ParkedCommand {}
