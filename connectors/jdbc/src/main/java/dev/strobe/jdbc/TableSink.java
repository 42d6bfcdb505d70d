package dev.strobe.jdbc;

import dev.strobe.connector.NonRetryableException;
import dev.strobe.connector.sink.Sink;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.beam.sdk.schemas.Schema;

/** A database table as a {@link Sink}. */
record TableSink<T>(Target target, Schema elements, OutputMode<T> mode) implements Sink<T> {
  TableSink {
    elements.getFields().forEach(ColumnTypes::scalarOf);
  }

  @Override
  public Duration interval() {
    return Duration.ofMillis(mode.intervalMillis());
  }

  @Override
  public void initialize() throws IOException {
    try (Connection connection = target.connect()) {
      Catalog catalog = new Catalog(connection, target.schema());
      if (target.isPostgres()) {
        catalog.createIfMissing(target.name(), definitions(catalog));
      }
      requireFit(connection, catalog);
      TableSession.createEpochTable(catalog);
      connection.commit();
    } catch (SQLException e) {
      throw target.explain(e);
    }
  }

  @Override
  public boolean check() throws IOException {
    try (Connection connection = target.connect()) {
      Catalog catalog = new Catalog(connection, target.schema());
      boolean needsTable = target.isPostgres() && catalog.columnsOf(target.name()).isEmpty();
      if (needsTable) {
        List<String> unusedButValid = definitions(catalog);
      } else {
        requireFit(connection, catalog);
      }
      boolean isComplete = !needsTable && TableSession.hasEpochTable(catalog);
      connection.rollback();
      return isComplete;
    } catch (SQLException e) {
      throw target.explain(e);
    }
  }

  private void requireFit(Connection connection, Catalog catalog) throws SQLException {
    if (target.isPostgres() && catalog.isUnlogged(target.name())) {
      throw new NonRetryableException(
          "The table %s is unlogged, so a crash of the database would lose its rows. Run ALTER TABLE ... SET LOGGED."
              .formatted(target));
    }
    TableWriter unused = writerOn(connection, catalog);
  }

  private List<String> definitions(Catalog catalog) throws SQLException {
    List<String> definitions = new ArrayList<>();
    for (Schema.Field field : mode.writtenFields(elements).getFields()) {
      String type = ColumnTypes.inPostgres(ColumnTypes.scalarOf(field));
      definitions.add(
          catalog.quote(field.getName())
              + " "
              + type
              + (field.getType().getNullable() ? "" : " NOT NULL"));
    }
    definitions.addAll(mode.moreDefinitions(catalog));
    return definitions;
  }

  TableWriter writerOn(Connection connection, Catalog catalog) throws SQLException {
    return new TableWriter(connection, catalog, target, mode.writtenFields(elements));
  }

  @Override
  public Session<T> open(String writer) {
    return new TableSession<>(this, writer);
  }
}
