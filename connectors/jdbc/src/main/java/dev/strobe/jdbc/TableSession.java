package dev.strobe.jdbc;

import dev.strobe.connector.sink.Sink;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Delivers one writer's epochs, each in a transaction. A transaction first updates the writer's row
 * in the table of epochs, which locks out other processes of the job.
 */
final class TableSession<T> implements Sink.Session<T> {
  private static final String EPOCHS = "strobe_epochs";
  private static final int VALIDATION_SECONDS = 10;

  private record OpenTable(Connection connection, TableWriter table, String epochs) {}

  private final TableSink<T> sink;
  private final Target target;
  private final String writer;
  private @Nullable OpenTable current;

  TableSession(TableSink<T> sink, String writer) {
    this.sink = sink;
    this.target = sink.target();
    this.writer = writer;
  }

  static boolean hasEpochTable(Catalog catalog) throws SQLException {
    return !catalog.columnsOf(EPOCHS).isEmpty();
  }

  static void createEpochTable(Catalog catalog) throws SQLException {
    catalog.createIfMissing(
        EPOCHS,
        List.of(
            "writer VARCHAR(36) PRIMARY KEY",
            "table_name VARCHAR(255) NOT NULL",
            "epoch BIGINT NOT NULL"));
  }

  @Override
  public long lastEpoch() throws IOException {
    try {
      OpenTable open = begin();
      // This waits for a transaction that an earlier process may still have under way.
      if (update(open, "UPDATE %s SET epoch = epoch WHERE writer = ?", writer) == 0) {
        register(open);
      }
      try (PreparedStatement query =
              prepare(open, "SELECT epoch FROM %s WHERE writer = ?", writer);
          ResultSet found = query.executeQuery()) {
        long epoch = found.next() ? found.getLong(1) : 0;
        open.connection().commit();
        return epoch;
      }
    } catch (SQLException e) {
      throw target.explain(e);
    }
  }

  private void register(OpenTable open) throws SQLException, IOException {
    try {
      String insert = "INSERT INTO %s (writer, table_name, epoch) VALUES (?, ?, 0)";
      int unused = update(open, insert, writer, target.name());
    } catch (SQLException e) {
      if (String.valueOf(e.getSQLState()).startsWith("23")) {
        throw concurrentWrite();
      }
      throw e;
    }
  }

  @Override
  public void deliver(Sink.Delivery<T> delivery) throws IOException {
    try {
      OpenTable open = begin();
      String advance = "UPDATE %s SET epoch = ? WHERE writer = ? AND epoch = ?";
      if (update(open, advance, delivery.epoch(), writer, delivery.previous()) == 0) {
        throw concurrentWrite();
      }
      sink.mode().write(delivery, open.table());
      open.connection().commit();
    } catch (SQLException e) {
      throw target.explain(e);
    }
  }

  private IOException concurrentWrite() {
    return new IOException(
        "Another process of this job has written to the table " + target + " meanwhile.");
  }

  private OpenTable begin() throws SQLException {
    // A connection that died between two transactions is no reason to restart the job.
    if (current == null || !current.connection().isValid(VALIDATION_SECONDS)) {
      close();
      current = connect();
    }
    if (target.isPostgres()) {
      // A process that is paused in a transaction would otherwise block its successor for ever.
      // And the job forgets rows once they are committed, so that must mean that they are on disk.
      try (PreparedStatement limit =
          current
              .connection()
              .prepareStatement(
                  "SELECT set_config('idle_in_transaction_session_timeout', ?, true),"
                      + " set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), true)")) {
        limit.setString(1, String.valueOf(target.timeout().toMillis()));
        limit.execute();
      }
    }
    return current;
  }

  private OpenTable connect() throws SQLException {
    Connection connection = target.connect();
    try {
      Catalog catalog = new Catalog(connection, target.schema());
      return new OpenTable(connection, sink.writerOn(connection, catalog), catalog.qualify(EPOCHS));
    } catch (SQLException | RuntimeException e) {
      connection.close();
      throw e;
    }
  }

  private static int update(OpenTable open, String sql, Object... values) throws SQLException {
    try (PreparedStatement statement = prepare(open, sql, values)) {
      return statement.executeUpdate();
    }
  }

  private static PreparedStatement prepare(OpenTable open, String sql, Object... values)
      throws SQLException {
    PreparedStatement statement =
        open.connection().prepareStatement(sql.replace("%s", open.epochs()));
    for (int i = 0; i < values.length; i++) {
      statement.setObject(i + 1, values[i]);
    }
    return statement;
  }

  /** Rolls back first, since some drivers commit an open transaction when they close. */
  @Override
  public void close() throws SQLException {
    OpenTable open = current;
    current = null;
    if (open != null) {
      try (Connection connection = open.connection()) {
        if (connection.isValid(1)) {
          connection.rollback();
        }
      }
    }
  }
}
