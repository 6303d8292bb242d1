package dev.highwater.soak;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Random;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command behind {@code soak/run}. */
@Command(
    name = "soak/run",
    description = "Runs a pipeline through random faults, and checks the target and a handler.")
public final class Soak implements Callable<Integer> {
  private enum Engine {
    POSTGRESQL,
    MYSQL
  }

  @Option(names = "--seed", paramLabel = "N", description = "Fixes the faults. Default: random.")
  private long seed = new Random().nextInt(1_000_000);

  @Option(names = "--faults", paramLabel = "N", description = "How many. Default: 200.")
  private int faults = 200;

  @Option(names = "--source", description = "postgresql, the default, or mysql.")
  private Engine engine = Engine.POSTGRESQL;

  @Option(names = "--dir", required = true, hidden = true)
  private Path dir = Path.of("");

  @Option(names = "--help", usageHelp = true, description = "Shows this text.")
  boolean help;

  private Soak() {}

  public static void main(String[] args) {
    System.exit(
        new CommandLine(new Soak()).setCaseInsensitiveEnumValuesAllowed(true).execute(args));
  }

  @Override
  public Integer call() {
    if (faults < 1) {
      System.err.println("--faults is " + faults + ". Give 1 or more.");
      return CommandLine.ExitCode.USAGE;
    }
    Log log = new Log(dir.resolve("soak.log"));
    log.say("Seed %s, %s faults, source %s, in %s".formatted(seed, faults, engine, dir));
    Instant start = Instant.now();
    try {
      run(log);
    } catch (Exception e) {
      if (!(e instanceof Failure) || e.getCause() != null) {
        e.printStackTrace(System.err);
      }
      log.say(String.valueOf(e.getMessage()));
      log.say("FAILED with seed %s. The logs and the data are in %s".formatted(seed, dir));
      return CommandLine.ExitCode.SOFTWARE;
    }
    double minutes = Duration.between(start, Instant.now()).toSeconds() / 60.0;
    log.say("PASSED with seed %s, in %.1f minutes.".formatted(seed, minutes));
    return CommandLine.ExitCode.OK;
  }

  private void run(Log log) throws Exception {
    Path folder = dir.resolve("source");
    try (Source source = engine == Engine.MYSQL ? new MySqlShop(folder) : new PostgresShop(folder);
        Rig rig = new Rig(dir, source);
        Workload workload = new Workload(source, seed);
        Faults injected = new Faults(rig, workload, log)) {
      workload.prepare();
      rig.startPipeline();
      Audit audit = new Audit(rig);
      audit.check(workload.migrator.takeTablesToCopy());
      log.say("The first copy is equal.");
      workload.resume();
      new Motion(rig, workload).await(Part.CONSUMERS);
      rig.workers().forEach(Worker::archiveClasses);
      workload.rest();

      for (Round round : Round.plan(seed, faults)) {
        workload.resume();
        injected.run(round);
        workload.rest();
        workload.requireAlive();
        audit.check(workload.migrator.takeTablesToCopy());
        log.say("Equal: " + audit.summary());
      }
      log.say(injected.summary());
      log.say("DDL: " + workload.migrator.done());
    }
  }
}
