package dev.highwater.cli.config;

import dev.highwater.capture.Capture;
import dev.highwater.rocketmq.BrokerAccess;
import dev.highwater.rocketmq.BrokerNames;
import dev.highwater.runtime.RocketMq;
import java.nio.file.Path;
import java.util.Optional;

/** The {@code rocketmq} section. An empty part takes the library's default. */
public record Broker(
    BrokerAccess access,
    Optional<String> topic,
    Optional<String> group,
    Optional<Integer> queues,
    Optional<String> instanceId) {

  /** Stands in where a builder must be given a broker and will not connect to it. */
  public static final Broker UNUSED = at("127.0.0.1:1");

  /** Returns the defaults, for the broker at this address. */
  public static Broker at(String nameServer) {
    return new Broker(
        BrokerAccess.at(nameServer),
        Optional.empty(),
        Optional.empty(),
        Optional.empty(),
        Optional.empty());
  }

  static Section open(Setting setting) {
    return Section.of(
        setting,
        "name-server",
        "topic",
        "topics",
        "group",
        "queues",
        "instance-id",
        "access-key",
        "secret-key",
        "tls-ca");
  }

  static Optional<Broker> read(Section section, Path folder, boolean produces, boolean consumes) {
    Optional<BrokerAccess> address =
        section.require("name-server", "Write it like 127.0.0.1:9876.").as(BrokerAccess::at);
    // With a wrong address, the other keys are still judged.
    BrokerAccess signed = signed(section, address.orElse(UNUSED.access()));
    BrokerAccess access =
        section.get("tls-ca").as(file -> signed.tls(folder.resolve(file))).orElse(signed);
    RocketMq rules = RocketMq.at(access);
    Broker broker =
        new Broker(
            access,
            section.get("topic").as(topic -> BrokerNames.checked("topic", topic)),
            section.get("group").neededIf(consumes).text(rules::group),
            section.get("queues").neededIf(produces).number(Capture.named("any")::queues),
            section.get("instance-id").neededIf(consumes).text(rules::instanceId));
    return address.isPresent() ? Optional.of(broker) : Optional.empty();
  }

  private static BrokerAccess signed(Section section, BrokerAccess access) {
    if (!section.get("access-key").isSet() && !section.get("secret-key").isSet()) {
      return access;
    }
    String fix = "Set both access-key and secret-key, or neither.";
    Optional<String> accessKey = section.require("access-key", fix).text();
    Optional<String> secretKey = section.require("secret-key", fix).text();
    return accessKey.isPresent() && secretKey.isPresent()
        ? access.keys(accessKey.get(), secretKey.get())
        : access;
  }
}
