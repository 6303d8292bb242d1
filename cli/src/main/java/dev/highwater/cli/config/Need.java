package dev.highwater.cli.config;

/** A section that a command cannot do without. */
public enum Need {
  SOURCE,
  ROCKETMQ,
  TARGET,
  /** Only if the file has it. */
  HTTP
}
