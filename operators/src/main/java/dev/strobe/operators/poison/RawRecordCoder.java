package dev.strobe.operators.poison;

import dev.strobe.connector.source.RawRecord;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.beam.sdk.coders.AtomicCoder;
import org.apache.beam.sdk.coders.ByteArrayCoder;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.ListCoder;
import org.apache.beam.sdk.coders.MapCoder;
import org.apache.beam.sdk.coders.NullableCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.values.KV;
import org.jspecify.annotations.Nullable;

/**
 * Encodes the record of a dead letter that no parser has accepted. Letters store this class's name.
 *
 * <pre>
 * position, timestamp, map of attributes, list of headers (name, nullable value),
 *   nullable key, nullable value: each in the nested encoding of Beam's coder
 * </pre>
 */
public final class RawRecordCoder extends AtomicCoder<RawRecord> {
  private static final long serialVersionUID = 1;

  private static final Coder<String> TEXT = StringUtf8Coder.of();
  private static final Coder<byte @Nullable []> BYTES = NullableCoder.of(ByteArrayCoder.of());
  private static final Coder<Map<String, String>> ATTRIBUTES = MapCoder.of(TEXT, TEXT);
  private static final Coder<List<KV<String, byte @Nullable []>>> HEADERS =
      ListCoder.of(KvCoder.of(TEXT, BYTES));

  @Override
  public void encode(RawRecord record, OutputStream out) throws IOException {
    TEXT.encode(record.position(), out);
    VarLongCoder.of().encode(record.timestamp(), out);
    ATTRIBUTES.encode(new TreeMap<>(record.attributes()), out);
    HEADERS.encode(
        record.headers().stream()
            .map(each -> KV.<String, byte @Nullable []>of(each.name(), each.value()))
            .toList(),
        out);
    BYTES.encode(record.key(), out);
    BYTES.encode(record.value(), out);
  }

  @Override
  public RawRecord decode(InputStream in) throws IOException {
    return new RawRecord(
        TEXT.decode(in),
        VarLongCoder.of().decode(in),
        ATTRIBUTES.decode(in),
        HEADERS.decode(in).stream()
            .map(each -> new RawRecord.Header(each.getKey(), each.getValue()))
            .toList(),
        BYTES.decode(in),
        BYTES.decode(in));
  }
}
