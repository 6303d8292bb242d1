package dev.highwater.soak;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;

/** One session of the workload. */
interface Actor {
  /** Does one piece of work, leaves no transaction open, and returns how long to rest. */
  Duration act(Connection source) throws SQLException, InterruptedException;
}
