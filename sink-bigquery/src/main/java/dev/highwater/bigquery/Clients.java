package dev.highwater.bigquery;

import com.google.api.gax.core.FixedCredentialsProvider;
import com.google.auth.oauth2.GoogleCredentials;
import com.google.cloud.bigquery.BigQuery;
import com.google.cloud.bigquery.BigQueryOptions;
import com.google.cloud.bigquery.storage.v1.BigQueryWriteClient;
import com.google.cloud.bigquery.storage.v1.BigQueryWriteSettings;
import dev.highwater.spi.SinkException;
import java.io.IOException;

/** Google's two clients, and whether they are ours to close. */
record Clients(BigQuery jobs, BigQueryWriteClient appends, boolean owned) implements AutoCloseable {

  /** Returns the user's clients, or else signs in. */
  static Clients of(Options options) {
    return options.clients != null
        ? options.clients
        : withDefaultCredentials(options.dataset.getProject());
  }

  static Clients withDefaultCredentials(String project) {
    try {
      GoogleCredentials credentials =
          GoogleCredentials.getApplicationDefault()
              .createScoped(BigQueryWriteSettings.getDefaultServiceScopes());
      return new Clients(
          BigQueryOptions.newBuilder()
              .setProjectId(project)
              .setCredentials(credentials)
              .build()
              .getService(),
          BigQueryWriteClient.create(
              BigQueryWriteSettings.newBuilder()
                  .setCredentialsProvider(FixedCredentialsProvider.create(credentials))
                  .build()),
          true);
    } catch (IOException e) {
      // The cause can quote the key file, so it is left out.
      throw SinkException.blocking(
          "There are no usable credentials for BigQuery. Set GOOGLE_APPLICATION_CREDENTIALS to a key file, or run: gcloud auth application-default login");
    }
  }

  @Override
  public void close() {
    if (owned) {
      appends.close();
    }
  }
}
