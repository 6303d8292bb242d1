package dev.highwater.rocketmq;

import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import org.apache.rocketmq.acl.common.AclClientRPCHook;
import org.apache.rocketmq.acl.common.SessionCredentials;
import org.apache.rocketmq.client.ClientConfig;
import org.apache.rocketmq.client.impl.MQClientManager;
import org.apache.rocketmq.client.impl.factory.MQClientInstance;
import org.apache.rocketmq.common.ServiceThread;
import org.apache.rocketmq.logging.org.slf4j.LoggerFactory;
import org.apache.rocketmq.remoting.RPCHook;
import org.apache.rocketmq.remoting.RemotingClient;
import org.apache.rocketmq.remoting.netty.NettyRemotingAbstract;
import org.jspecify.annotations.Nullable;

/** A RocketMQ cluster's address, keys and trust. Immutable, and it never prints a key. */
public final class BrokerAccess {
  private static final Pattern ADDRESS =
      Pattern.compile("(?:\\[[0-9a-fA-F:.]+\\]|[\\w.-]+):(\\d{1,5})");

  private final String nameServer;
  private final @Nullable RPCHook signer;
  private final @Nullable SslContext tls;

  private BrokerAccess(String nameServer, @Nullable RPCHook signer, @Nullable SslContext tls) {
    this.nameServer = nameServer;
    this.signer = signer;
    this.tls = tls;
  }

  /** Takes {@code host:port}, or several separated by {@code ;}. */
  public static BrokerAccess at(String nameServer) {
    List<String> addresses = Stream.of(nameServer.split(";", -1)).map(String::strip).toList();
    for (String address : addresses) {
      Matcher parts = ADDRESS.matcher(address);
      if (!parts.matches() || Integer.parseInt(parts.group(1)) > 65_535) {
        throw new IllegalArgumentException(
            "The name server's address is not HOST:PORT. Write it like 127.0.0.1:9876, and separate several with ';'.");
      }
    }
    return new BrokerAccess(String.join(";", addresses), null, null);
  }

  /** Signs every request with these ACL keys. */
  public BrokerAccess keys(String accessKey, String secretKey) {
    return new BrokerAccess(
        nameServer, new AclClientRPCHook(new SessionCredentials(accessKey, secretKey)), tls);
  }

  /**
   * Uses TLS, and accepts only servers whose certificate is, or is signed by, one in this PEM file.
   * RocketMQ's client cannot check host names, so trust an authority that signs only your servers.
   */
  public BrokerAccess tls(Path trustedCertificates) {
    try {
      SslContext context =
          SslContextBuilder.forClient()
              .sslProvider(SslProvider.JDK)
              .trustManager(trustedCertificates.toFile())
              .build();
      return new BrokerAccess(nameServer, signer, context);
    } catch (SSLException | IllegalArgumentException e) {
      throw new IllegalArgumentException(
          trustedCertificates
              + " is missing or holds no certificate. Name a PEM file with the certificate that signed the broker's.",
          e);
    }
  }

  /** Returns the hook to pass to a producer's or consumer's constructor. */
  public @Nullable RPCHook hook() {
    startLogging();
    return signer;
  }

  /**
   * A client's constructor would do this. But while one thread is at it, another's debug lines are
   * kept, and then printed whatever the level.
   */
  private static synchronized void startLogging() {
    LoggerFactory.getILoggerFactory();
  }

  /**
   * Points a producer or consumer at the cluster. Call it after giving the client an instance name
   * of its own, and before starting it.
   *
   * @return the connection that the client will use
   */
  public MQClientInstance configure(ClientConfig client) {
    client.setNamesrvAddr(nameServer);
    client.setUseTLS(tls != null);
    MQClientInstance instance =
        MQClientManager.getInstance().getOrCreateMQClientInstance(client, signer);
    RemotingClient remoting = instance.getMQClientAPIImpl().getRemotingClient();
    try {
      // A shutdown waits up to 3 seconds for this idle thread, unless it is a daemon.
      ((ServiceThread) field("nettyEventExecutor").get(remoting)).setDaemon(true);
      if (tls != null) {
        // The client's own TLS settings are global to the JVM, and trust any certificate by
        // default.
        field("sslContext").set(remoting, tls);
      }
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(
          "This rocketmq-client cannot be configured. Use the version that Highwater declares.", e);
    }
    return instance;
  }

  private static Field field(String name) throws NoSuchFieldException {
    Field field = NettyRemotingAbstract.class.getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }

  /** Says what a failed request means and what to do, in words fit for a log. */
  public String explain(Throwable failure) {
    return BrokerFailure.explain(failure, nameServer, signer != null, tls != null);
  }

  @Override
  public String toString() {
    return nameServer;
  }
}
