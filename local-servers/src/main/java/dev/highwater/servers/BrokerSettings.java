package dev.highwater.servers;

import static dev.highwater.servers.EmbeddedBroker.PORT_COUNT;

import com.alibaba.fastjson2.JSON;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.rocketmq.auth.authentication.provider.LocalAuthenticationMetadataProvider;
import org.apache.rocketmq.auth.authorization.provider.LocalAuthorizationMetadataProvider;
import org.apache.rocketmq.auth.config.AuthConfig;
import org.apache.rocketmq.common.BrokerConfig;
import org.apache.rocketmq.common.namesrv.NamesrvConfig;
import org.apache.rocketmq.remoting.netty.NettyClientConfig;
import org.apache.rocketmq.remoting.netty.NettyServerConfig;
import org.apache.rocketmq.store.config.FlushDiskType;
import org.apache.rocketmq.store.config.MessageStoreConfig;
import org.jspecify.annotations.Nullable;

/**
 * RocketMQ's configuration for one durable, small node on loopback, with its files in one folder.
 */
record BrokerSettings(int port, Path dir, BrokerOptions options) {
  static final String CLUSTER = "DefaultCluster";

  private static final int MAX_PULL_MESSAGES = 1024;
  // Half of the largest frame that a client accepts.
  private static final int MAX_PULL_BYTES = 8 << 20;

  BrokerSettings {
    if (port < 1 || port > 65_536 - PORT_COUNT) {
      throw new IllegalArgumentException(
          "The broker cannot use port %s. Choose one from 1 to %s."
              .formatted(port, 65_536 - PORT_COUNT));
    }
  }

  String nameServerAddress() {
    return Ports.LOOPBACK + ":" + port;
  }

  int brokerPort() {
    return port + 3;
  }

  /** The broker also listens two below its own port. */
  List<Integer> ports() {
    return List.of(port, brokerPort() - 2, brokerPort());
  }

  NamesrvConfig nameServer() {
    NamesrvConfig config = new NamesrvConfig();
    config.setKvConfigPath(dir.resolve("namesrv/kvConfig.json").toString());
    config.setConfigStorePath(dir.resolve("namesrv/namesrv.properties").toString());
    config.setDefaultThreadPoolNums(2);
    config.setClientRequestThreadPoolNums(2);
    return config;
  }

  NettyServerConfig listener(int listenPort) {
    NettyServerConfig config = new NettyServerConfig();
    config.setBindAddress(Ports.LOOPBACK);
    config.setListenPort(listenPort);
    config.setServerSelectorThreads(1);
    config.setServerWorkerThreads(2);
    config.setServerCallbackExecutorThreads(1);
    return config;
  }

  NettyClientConfig nameServerClient() {
    NettyClientConfig config = client();
    // The scan would dial this machine's outside address. The broker needs its own to register.
    config.setScanAvailableNameSrv(false);
    return config;
  }

  NettyClientConfig client() {
    NettyClientConfig config = new NettyClientConfig();
    config.setUseTLS(options.tls());
    config.setClientWorkerThreads(1);
    config.setClientCallbackExecutorThreads(1);
    return config;
  }

  BrokerConfig broker() {
    BrokerConfig config = new BrokerConfig();
    config.setBrokerClusterName(CLUSTER);
    // Consumers store offsets under this name, so it must not follow the host's name.
    config.setBrokerName(options.joined().isEmpty() ? "broker-a" : "broker-" + port);
    config.setBrokerTopicEnable(false);
    config.setNamesrvAddr(
        nameServerAddress() + (options.joined().isEmpty() ? "" : ";" + options.joined()));
    config.setBrokerIP1(Ports.LOOPBACK);
    config.setBrokerIP2(Ports.LOOPBACK);
    config.setBrokerConfigPath(dir.resolve("broker.properties").toString());
    config.setAutoCreateTopicEnable(false);
    config.setAutoCreateSubscriptionGroup(true);
    // The default refuses a send that has queued for 200 ms, which one slow fsync can cause.
    config.setWaitTimeMillsInSendQueue(5_000);
    // Pop consumption costs ten threads and two seconds at every stop.
    config.setPopConsumerFSServiceInit(false);
    config.setPullMessageThreadPoolNums(4);
    config.setLitePullMessageThreadPoolNums(2);
    config.setAckMessageThreadPoolNums(1);
    config.setProcessReplyMessageThreadPoolNums(1);
    config.setQueryMessageThreadPoolNums(1);
    config.setAdminBrokerThreadPoolNums(4);
    config.setClientManageThreadPoolNums(2);
    config.setConsumerManageThreadPoolNums(2);
    config.setLoadBalanceProcessorThreadPoolNums(1);
    config.setHeartbeatThreadPoolNums(2);
    config.setEndTransactionThreadPoolNums(1);
    return config;
  }

  MessageStoreConfig store() {
    MessageStoreConfig config = new MessageStoreConfig();
    config.setStorePathRootDir(dir.resolve("store").toString());
    config.setFlushDiskType(FlushDiskType.SYNC_FLUSH);
    config.setOsPageCacheBusyTimeOutMills(5_000);
    // The default deletes messages before their time once the disk is 85% full.
    config.setCleanFileForciblyEnable(false);
    config.setHaListenPort(brokerPort() + 1);
    config.setMappedFileSizeCommitLog(64 << 20);
    // The default makes a system call for each message, to index it in its queue.
    config.setPutConsumeQueueDataByFileChannel(false);
    config.setTimerWheelEnable(false);
    config.setMessageIndexEnable(false);
    config.setEnableCompaction(false);
    config.setMaxTransferCountOnMessageInMemory(MAX_PULL_MESSAGES);
    config.setMaxTransferCountOnMessageInDisk(MAX_PULL_MESSAGES);
    config.setMaxTransferBytesOnMessageInMemory(MAX_PULL_BYTES);
    config.setMaxTransferBytesOnMessageInDisk(MAX_PULL_BYTES);
    return config;
  }

  Path accounts() {
    return dir.resolve("accounts");
  }

  @Nullable AuthConfig authentication() {
    BrokerOptions.Keys keys = options.keys();
    if (keys == null) {
      return null;
    }
    AuthConfig config = new AuthConfig();
    // RocketMQ caches account stores by this name for the life of the JVM, even closed ones.
    config.setConfigName(UUID.randomUUID().toString());
    config.setClusterName(CLUSTER);
    config.setAuthConfigPath(accounts().toString());
    config.setAuthenticationEnabled(true);
    config.setAuthenticationMetadataProvider(LocalAuthenticationMetadataProvider.class.getName());
    config.setAuthorizationEnabled(true);
    config.setAuthorizationMetadataProvider(LocalAuthorizationMetadataProvider.class.getName());
    config.setInitAuthenticationUser(
        JSON.toJSONString(Map.of("username", keys.accessKey(), "password", keys.secretKey())));
    return config;
  }
}
