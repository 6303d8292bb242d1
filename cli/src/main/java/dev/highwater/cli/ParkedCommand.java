package dev.highwater.cli;

import dev.highwater.Change;
import dev.highwater.Row;
import dev.highwater.cli.config.ConfigurationException;
import dev.highwater.cli.config.Need;
import dev.highwater.cli.text.Words;
import dev.highwater.runtime.ParkedChanges;
import dev.highwater.runtime.RemoteControl;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Predicate;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
    name = "parked",
    description = "List, retry or discard the changes that are parked in the target.",
    synopsisSubcommandLabel = "ACTION",
    subcommands = {
      ParkedCommand.Listing.class,
      ParkedCommand.Retry.class,
      ParkedCommand.Discard.class
    })
final class ParkedCommand {
  private static final int PAYLOAD_SHOWN = 2_000;

  /** What the actions share: a choice among a target's parked changes. */
  abstract static class Action implements Callable<Integer> {
    @Mixin final ParkedChoice choice = new ParkedChoice();
    @Spec CommandSpec command = CommandSpec.create();

    @Override
    public Integer call() {
      choice.requireOneKind();
      try (RemoteControl pipeline = Wiring.attachToTarget(choice.file.read(Need.TARGET))) {
        ParkedChanges parked = pipeline.parked();
        choice.requireIdsIn(parked);
        return act(parked);
      }
    }

    abstract int act(ParkedChanges parked);

    void say(String line) {
      command.commandLine().getOut().println(Words.harmless(line));
    }

    /** Shows each chosen change with its cause, and returns their ids. */
    Set<String> show(
        ParkedChanges parked,
        Predicate<ParkedChanges.Entry> chosen,
        Consumer<ParkedChanges.Entry> more) {
      Set<String> shown = new HashSet<>();
      parked.forEach(
          entry -> {
            if (chosen.test(entry)) {
              shown.add(entry.id());
              say(
                  entry.id()
                      + "  "
                      + subject(entry)
                      + entry.handler().map(", for the handler "::concat).orElse(""));
              say("  from:    queue " + entry.queue() + ", offset " + entry.offset());
              List<String> cause = entry.cause().lines().toList();
              for (int i = 0; i < cause.size(); i++) {
                say((i == 0 ? "  cause:   " : "           ") + cause.get(i));
              }
              more.accept(entry);
              say("");
            }
          });
      return shown;
    }
  }

  @Command(
      name = "list",
      description = "Show parked changes, oldest first, with cause and payload.")
  static final class Listing extends Action {
    @Override
    int act(ParkedChanges parked) {
      int count =
          show(parked, choice, entry -> say("  payload: " + payload(entry.payload()))).size();
      say(count == 0 ? choice.nothing() : Words.count(count, "parked change") + ".");
      return ExitCode.OK;
    }

    private String payload(String whole) {
      if (choice.isById() || whole.codePointCount(0, whole.length()) <= PAYLOAD_SHOWN) {
        return whole;
      }
      return whole.substring(0, whole.offsetByCodePoints(0, PAYLOAD_SHOWN))
          + "... (name its id to see it all)";
    }
  }

  @Command(
      name = "retry",
      description =
          "Try parked changes now, by default all. Exit with 1 if any of them stays parked.")
  static final class Retry extends Action {
    @Override
    int act(ParkedChanges parked) {
      // By id from here on, since a running sink may park others, or be the one to land these.
      Map<String, String> tried = new LinkedHashMap<>();
      parked.forEach(
          entry -> {
            if (choice.test(entry)) {
              tried.put(entry.id(), subject(entry));
            }
          });
      if (tried.isEmpty()) {
        say(choice.nothing());
        return ExitCode.OK;
      }
      Predicate<ParkedChanges.Entry> chosen = entry -> tried.containsKey(entry.id());
      parked.retry(chosen);
      Set<String> left =
          show(
              parked,
              chosen,
              entry ->
                  say(
                      "  It is still parked."
                          + (entry.handler().isPresent()
                              ? " Only a process that has the handler can try it."
                              : "")));
      tried.keySet().removeAll(left);
      tried.forEach(
          (id, subject) ->
              say(id + "  " + subject + " has landed, or a newer change of its row has."));
      say(tried.size() + " landed, " + left.size() + " still parked.");
      return left.isEmpty() ? ExitCode.OK : ExitCode.SOFTWARE;
    }
  }

  @Command(
      name = "discard",
      description = "Remove parked changes for good. The target then lacks them.")
  static final class Discard extends Action {
    @Override
    public Integer call() {
      if (!choice.isMade()) {
        throw new ConfigurationException(
            "A discarded change is gone for good, so name which: give ids, --table TABLE or --all.\nTo see them, run: highwater parked list "
                + choice.file.path);
      }
      return super.call();
    }

    @Override
    int act(ParkedChanges parked) {
      LongAdder gone = new LongAdder();
      LongAdder mirrors = new LongAdder();
      parked.discard(
          choice,
          entry -> {
            gone.increment();
            mirrors.add(entry.handler().isEmpty() ? 1 : 0);
            say(
                entry.id()
                    + "  "
                    + entry
                        .handler()
                        .map(name -> "The handler " + name + " will not get ")
                        .orElse("The target now lacks ")
                    + subject(entry)
                    + ".");
          });
      say(
          gone.sum() == 0
              ? choice.nothing()
              : "Discarded " + Words.count(gone.sum(), "change") + ".");
      if (mirrors.sum() > 0) {
        say(
            "Rows may differ from the source until they change again. To find them, "
                + choice.file.howToVerify(""));
      }
      return ExitCode.OK;
    }
  }

  private static String subject(ParkedChanges.Entry entry) {
    return entry
        .change()
        .map(ParkedCommand::subject)
        .or(() -> entry.table().map(table -> "a change of " + table))
        .orElse("an unreadable message");
  }

  private static String subject(Change<Row> change) {
    if (change instanceof Change.Truncate) {
      return "a truncate of " + change.table();
    }
    String kind =
        change instanceof Change.Insert
            ? "an insert of "
            : change instanceof Change.Delete
                ? "a delete of "
                : change instanceof Change.Backfilled ? "a backfilled row of " : "an update of ";
    return kind + change.table() + " " + change.key();
  }
}
