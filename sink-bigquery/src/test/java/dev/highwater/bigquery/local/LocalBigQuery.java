package dev.highwater.bigquery.local;

import com.google.api.gax.core.NoCredentialsProvider;
import com.google.api.gax.grpc.GrpcTransportChannel;
import com.google.api.gax.rpc.FixedTransportChannelProvider;
import com.google.cloud.NoCredentials;
import com.google.cloud.ServiceOptions;
import com.google.cloud.bigquery.BigQuery;
import com.google.cloud.bigquery.BigQueryOptions;
import com.google.cloud.bigquery.storage.v1.BigQueryWriteClient;
import com.google.cloud.bigquery.storage.v1.BigQueryWriteSettings;
import com.sun.net.httpserver.HttpServer;
import io.grpc.ManagedChannel;
import io.grpc.Server;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;

/**
 * BigQuery's REST and Storage Write APIs on loopback, for Google's real clients. It knows nothing
 * of the sink: ZetaSQL checks and evaluates whatever SQL comes, and documented limits are enforced.
 */
public final class LocalBigQuery {
  public static final String PROJECT = "local";

  private static LocalBigQuery shared;

  private final Map<String, Datasets.Space> spaces = new ConcurrentHashMap<>();
  private final BigQuery rest;
  private final BigQueryWriteClient appends;

  private LocalBigQuery() throws IOException {
    if (!"true".equals(System.getenv("NO_GCE_CHECK"))) {
      throw new IllegalStateException(
          "Set NO_GCE_CHECK=true, or Google's clients may probe a metadata address.");
    }
    System.setProperty("sun.net.httpserver.nodelay", "true");
    InetAddress loopback = InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
    Datasets datasets = new Datasets(spaces);
    HttpServer http = HttpServer.create(new InetSocketAddress(loopback, 0), 0);
    http.createContext("/", new RestApi(datasets));
    http.setExecutor(Executors.newCachedThreadPool());
    http.start();
    Server grpc =
        NettyServerBuilder.forAddress(new InetSocketAddress(loopback, 0))
            .maxInboundMessageSize(10_000_000)
            .addService(new WriteApi(datasets))
            .build()
            .start();
    rest =
        BigQueryOptions.newBuilder()
            .setProjectId(PROJECT)
            .setCredentials(NoCredentials.getInstance())
            .setHost("http://127.0.0.1:" + http.getAddress().getPort())
            .setRetrySettings(ServiceOptions.getNoRetrySettings())
            .build()
            .getService();
    ManagedChannel channel =
        NettyChannelBuilder.forAddress(new InetSocketAddress(loopback, grpc.getPort()))
            .usePlaintext()
            .build();
    appends =
        BigQueryWriteClient.create(
            BigQueryWriteSettings.newBuilder()
                .setEndpoint("127.0.0.1:" + grpc.getPort())
                .setCredentialsProvider(NoCredentialsProvider.create())
                .setTransportChannelProvider(
                    FixedTransportChannelProvider.create(GrpcTransportChannel.create(channel)))
                .build());
  }

  /** Returns the servers that last as long as this JVM. Tests keep apart by dataset. */
  public static synchronized LocalBigQuery shared() {
    try {
      if (shared == null) {
        shared = new LocalBigQuery();
      }
      return shared;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public BigQuery rest() {
    return rest;
  }

  public BigQueryWriteClient appends() {
    return appends;
  }

  public Dump dump(String dataset) {
    return new Dump(new Datasets(spaces).space(dataset));
  }

  /** Returns the clock, faults and records of a dataset, which need not exist yet. */
  public Conditions conditions(String dataset) {
    return new Datasets(spaces).space(dataset).conditions;
  }
}
