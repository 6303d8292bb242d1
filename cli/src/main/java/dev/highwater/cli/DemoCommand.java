package dev.highwater.cli;

import dev.highwater.cli.demo.Demo;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(
    name = "demo",
    description = "Mirror a live shop through faults on local servers, and check the copy.")
final class DemoCommand implements Callable<Integer>, StopSignal.Heeding {
  private final StopSignal signal;

  @Option(
      names = "--keep",
      description = "Then leave it running until Ctrl-C, and print commands to try on it.")
  boolean keep;

  DemoCommand(StopSignal signal) {
    this.signal = signal;
  }

  @Override
  public Integer call() throws IOException {
    Demo demo = new Demo(Main.class, System.out);
    signal.requested().thenRun(demo::cancel);
    return demo.run(keep) ? ExitCode.OK : ExitCode.SOFTWARE;
  }
}
