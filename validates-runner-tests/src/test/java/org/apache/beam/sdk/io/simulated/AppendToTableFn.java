package org.apache.beam.sdk.io.simulated;

import java.io.Serializable;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.values.KV;

/** Plays the last step of a writer like IcebergIO's, which Strobe recognizes by its package. */
public final class AppendToTableFn extends DoFn<KV<Integer, Iterable<KV<Long, String>>>, Void> {
  /** Where the rows go. */
  public interface Tables extends Serializable {
    void append(int table, Iterable<KV<Long, String>> rows);
  }

  private final Tables tables;

  public AppendToTableFn(Tables tables) {
    this.tables = tables;
  }

  @ProcessElement
  public void process(@Element KV<Integer, Iterable<KV<Long, String>>> group) {
    tables.append(group.getKey(), group.getValue());
  }
}
