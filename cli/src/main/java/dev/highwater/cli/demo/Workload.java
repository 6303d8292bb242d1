package dev.highwater.cli.demo;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.highwater.servers.LocalDatabase;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;

/** The shop's trade: the same transactions in the same order on every run, until it is closed. */
final class Workload implements AutoCloseable {
  enum Kind {
    INSERT,
    UPDATE,
    DELETE,
    KEY_CHANGE
  }

  private static final long BUSY_PAUSE_MILLIS = 2;
  private static final long QUIET_PAUSE_MILLIS = 100;

  private final Random random = new Random(42);
  private final Map<Kind, Long> changed = new ConcurrentHashMap<>();
  private final LocalDatabase database;
  private CompletableFuture<Void> trade;
  private volatile boolean open = true;
  private int customers = Shop.CUSTOMERS;
  private int orders = Shop.ORDERS;

  Workload(LocalDatabase shop) {
    database = shop;
    trade = start(BUSY_PAUSE_MILLIS);
  }

  private CompletableFuture<Void> start(long pauseMillis) {
    return CompletableFuture.runAsync(
        () -> trade(pauseMillis), work -> new Thread(work, "shop").start());
  }

  /** Goes on after {@link #close}, slowly enough to run for hours, until the database goes away. */
  void reopen() {
    open = true;
    trade = start(QUIET_PAUSE_MILLIS).exceptionally(gone -> null);
  }

  long count(Kind kind) {
    return changed.getOrDefault(kind, 0L);
  }

  long changes() {
    return changed.values().stream().mapToLong(Long::longValue).sum();
  }

  /** Throws if the trade has failed. */
  void check() {
    trade.getNow(null);
  }

  /** Returns once the last transaction has committed. */
  @Override
  public void close() {
    open = false;
    trade.join();
  }

  private void trade(long pauseMillis) {
    try (Connection connection = database.connect()) {
      connection.setAutoCommit(false);
      while (open) {
        transact(connection);
        connection.commit();
        LockSupport.parkNanos(MILLISECONDS.toNanos(pauseMillis));
      }
    } catch (SQLException e) {
      throw new IllegalStateException("The shop's workload failed: " + e.getMessage(), e);
    }
  }

  private void transact(Connection shop) throws SQLException {
    int dice = random.nextInt(200);
    int recentOrder = orders - random.nextInt(500);
    if (dice < 90) {
      placeOrder(shop);
    } else if (dice < 140) {
      run(shop, Kind.UPDATE, "UPDATE orders SET status = 'shipped' WHERE id = ?", recentOrder);
    } else if (dice < 160) {
      int order = random.nextBoolean() ? recentOrder : any(orders);
      run(shop, Kind.DELETE, "DELETE FROM order_items WHERE order_id = ?", order);
      run(shop, Kind.DELETE, "DELETE FROM orders WHERE id = ?", order);
    } else if (dice < 175) {
      run(shop, Kind.INSERT, "INSERT INTO customers VALUES (?, 'New customer')", ++customers);
    } else if (dice < 189) {
      run(shop, Kind.UPDATE, "UPDATE customers SET email = NULL WHERE id = ?", any(customers));
    } else if (dice < 199) {
      String relabel = "UPDATE products SET sku = 'SKU-' || number || '-' || ? WHERE number = ?";
      run(shop, Kind.KEY_CHANGE, relabel, any(1_000_000), any(Shop.PRODUCTS));
    } else {
      String revise = "UPDATE products SET manual = manual(?) WHERE number = ?";
      run(shop, Kind.UPDATE, revise, any(1_000_000), any(3));
    }
  }

  private void placeOrder(Connection shop) throws SQLException {
    run(shop, Kind.INSERT, "INSERT INTO orders VALUES (?, ?, 'placed')", ++orders, any(customers));
    for (int line = any(3); line > 0; line--) {
      int product = any(Shop.PRODUCTS);
      int quantity = any(3);
      String add =
          "INSERT INTO order_items SELECT ?, ?, number, ?, price FROM products WHERE number = ?";
      run(shop, Kind.INSERT, add, orders, line, quantity, product);
      String take = "UPDATE products SET stock = stock - ? WHERE number = ?";
      run(shop, Kind.UPDATE, take, quantity, product);
    }
  }

  private void run(Connection shop, Kind kind, String sql, int... values) throws SQLException {
    try (PreparedStatement statement = shop.prepareStatement(sql)) {
      for (int i = 0; i < values.length; i++) {
        statement.setInt(i + 1, values[i]);
      }
      changed.merge(kind, (long) statement.executeUpdate(), Long::sum);
    }
  }

  private int any(int highest) {
    return 1 + random.nextInt(highest);
  }
}
