package dev.highwater.soak;

import dev.highwater.formats.Envelope;
import dev.highwater.formats.Event;
import dev.highwater.formats.MessageDecoder;
import dev.highwater.rocketmq.BrokerAccess;
import dev.highwater.rocketmq.BrokerNames;
import dev.highwater.rocketmq.TopicReader;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.common.message.MessageQueue;

/**
 * Finds backfills and epochs in the topic. A backfill would cover up a lost change, and no fault of
 * the soak destroys data, so only DDL explains one, and nothing explains a second epoch.
 */
final class Signals {
  private static final int BATCH = 1_000;

  private final Set<Long> epochs = new HashSet<>();
  private final Set<Long> backfills = new HashSet<>();
  private final Map<String, Integer> backfillsByTable = new TreeMap<>();
  private long offset;

  /** Reads what is new, and returns a sentence for each thing that has no explanation. */
  List<String> unexplained(String nameServer, Set<String> tablesToCopy) throws Exception {
    DefaultMQProducer client = new DefaultMQProducer("soak-signals");
    client.setInstanceName(UUID.randomUUID().toString());
    TopicReader topic =
        new TopicReader(BrokerAccess.at(nameServer).configure(client), Rig.NAME, "soak-signals");
    client.start();
    try {
      // Every signal goes down every queue.
      MessageQueue queue =
          topic.queues().stream().filter(each -> each.getQueueId() == 0).findAny().orElseThrow();
      MessageDecoder decoder = new MessageDecoder();
      List<String> findings = new ArrayList<>();
      for (long end = topic.end(queue); offset < end; ) {
        List<MessageExt> messages = topic.read(queue, offset, BATCH);
        if (messages.isEmpty()) {
          throw new Failure("The broker has nothing at offset " + offset + " of " + queue + ".");
        }
        for (MessageExt message : messages) {
          if (BrokerNames.SIGNAL_TAG.equals(message.getTags())) {
            Instant stored = Instant.ofEpochMilli(message.getStoreTimestamp());
            judge(decoder.decode(message.getBody()), tablesToCopy)
                .forEach(finding -> findings.add("At " + stored + ", " + finding));
          }
          offset = message.getQueueOffset() + 1;
        }
      }
      return findings;
    } finally {
      client.shutdown();
    }
  }

  private List<String> judge(Envelope signal, Set<String> tablesToCopy) {
    if (signal.event() instanceof Event.EpochStart start
        && epochs.add(start.epoch())
        && epochs.size() > 1) {
      return List.of("the agent started another epoch.");
    }
    if (signal.event() instanceof Event.BackfillBegin begin && backfills.add(begin.id())) {
      String table = begin.schema().name().name();
      String copy = table + (signal.audience() == null ? "" : " at the consumer's request");
      backfillsByTable.merge(copy, 1, Integer::sum);
      if (!tablesToCopy.contains(table)) {
        return List.of("the agent copied " + copy + ", and no DDL called for that.");
      }
    }
    return List.of();
  }

  int epochs() {
    return epochs.size();
  }

  Map<String, Integer> backfills() {
    return new TreeMap<>(backfillsByTable);
  }
}
