package dev.highwater.cli;

import picocli.CommandLine.Command;

@Command(name = "doctor", hidden = true)
final class DoctorCommand {}
