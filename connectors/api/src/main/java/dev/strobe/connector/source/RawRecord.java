package dev.strobe.connector.source;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A record as the outside system holds it. A dead letter stores it, so a {@link RecordParser} must
 * read what every earlier version of its connector has put here.
 *
 * @param position where it is, as in "payments-3 at offset 17". It goes to logs.
 * @param timestamp the system's own for the record, in milliseconds
 * @param attributes whatever else the parser needs
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record RawRecord(
    String position,
    long timestamp,
    Map<String, String> attributes,
    List<Header> headers,
    byte @Nullable [] key,
    byte @Nullable [] value) {

  /** One header. A record may have several of one name. */
  public record Header(String name, byte @Nullable [] value) {}

  /** Leaves out the contents. */
  @Override
  public String toString() {
    return position;
  }
}
