package dev.highwater.spring;

import static dev.highwater.spring.HighwaterProperties.required;

import dev.highwater.rocketmq.BrokerAccess;
import dev.highwater.runtime.RocketMq;
import dev.highwater.spi.Feed;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/** The RocketMQ topics that the properties name, as a pipeline's feed. */
record Broker(HighwaterProperties properties) {

  Feed feed() {
    HighwaterProperties.Rocketmq settings = properties.rocketmq();
    BrokerAccess access =
        BrokerAccess.at(
            required(settings.nameServer(), "rocketmq.name-server", "such as 127.0.0.1:9876"));
    if (settings.accessKey() != null || settings.secretKey() != null) {
      access =
          access.keys(
              required(settings.accessKey(), "rocketmq.access-key", "or remove the secret key"),
              required(settings.secretKey(), "rocketmq.secret-key", "or remove the access key"));
    }
    access = Optional.ofNullable(settings.tlsCa()).map(Path::of).map(access::tls).orElse(access);
    RocketMq feed = RocketMq.at(access);
    String[] topics =
        Stream.of(
                Stream.ofNullable(settings.topic()),
                settings.topics().stream(),
                properties.tables().values().stream()
                    .flatMap(table -> Stream.ofNullable(table.topic())))
            .flatMap(some -> some)
            .toArray(String[]::new);
    feed = topics.length == 0 ? feed : feed.topics(topics);
    feed = Optional.ofNullable(settings.group()).map(feed::group).orElse(feed);
    return Optional.ofNullable(settings.instanceId()).map(feed::instanceId).orElse(feed);
  }
}
