package dev.strobe.operators.state;

import dev.strobe.operators.element.ByteSink;
import dev.strobe.operators.element.ByteSource;
import dev.strobe.operators.element.Codec;
import dev.strobe.operators.element.KeyHasher;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;

/**
 * Encodes a row's identity for the store's keys.
 *
 * <pre>sized key; then byte 0, or byte 1 and the sized window</pre>
 */
public final class RowIds {
  private final KeyHasher hasher;
  private final Codec<BoundedWindow> windows;

  public RowIds(Coder<?> keyCoder, Coder<BoundedWindow> windowCoder) {
    this.hasher = new KeyHasher(keyCoder);
    this.windows = Codec.of(windowCoder);
  }

  public void write(StateRow row, ByteSink out) {
    out.writeSized(row.key);
    out.writeBoolean(row.window != null);
    if (row.window != null) {
      windows.writeSized(row.window, out);
    }
  }

  public StateRow.Id read(ByteSource in) {
    byte[] key = in.readSized();
    BoundedWindow window = in.readBoolean() ? windows.readSized(in) : null;
    return new StateRow.Id(key, hasher.hash(key, 0, key.length), window);
  }
}
