package dev.strobe.operators.shared;

import dev.strobe.operators.element.ByteSource;
import dev.strobe.operators.element.Codec;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.beam.repackaged.strobe.runners.core.InMemoryMultimapSideInputView;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.transforms.Materializations;
import org.apache.beam.sdk.transforms.ViewFn;
import org.apache.beam.sdk.values.KV;
import org.jspecify.annotations.Nullable;

/** One version of a view in one window. It is decoded on first use, once for all tasks. */
public final class ViewContents {
  public static final long NO_VERSION = 0;

  private final long version;
  private final Coder<?> coder;
  private @Nullable ByteSource encoded;
  private List<Object> elements = List.of();
  private Materializations.@Nullable MultimapView<?, ?> byKey;

  /** The encoded elements follow one another, each after its length. */
  public ViewContents(long version, Coder<?> coder, ByteSource encoded) {
    this.version = version;
    this.coder = coder;
    this.encoded = encoded;
  }

  public long version() {
    return version;
  }

  /** Returns the value that a DoFn gets when it reads the view. */
  @SuppressWarnings("unchecked") // A ViewFn's materialization says which argument it takes.
  public @Nullable Object as(ViewFn<?, ?> viewFn) {
    if (Materializations.MULTIMAP_MATERIALIZATION_URN.equals(
        viewFn.getMaterialization().getUrn())) {
      return ((ViewFn<Object, ?>) viewFn).apply(byKey());
    }
    List<Object> all = elements();
    return ((ViewFn<Materializations.IterableView<Object>, ?>) viewFn).apply(() -> all);
  }

  public synchronized List<Object> elements() {
    if (encoded != null) {
      Codec<?> codec = Codec.of(coder);
      List<Object> decoded = new ArrayList<>();
      while (encoded.hasMore()) {
        decoded.add(codec.readSized(encoded));
      }
      elements = Collections.unmodifiableList(decoded);
      encoded = null;
    }
    return elements;
  }

  @SuppressWarnings("unchecked") // Only key-value collections are materialized as multimaps.
  private synchronized Object byKey() {
    if (byKey == null) {
      Coder<Object> keyCoder = ((KvCoder<Object, ?>) coder).getKeyCoder();
      Iterable<KV<Object, Object>> pairs = (Iterable<KV<Object, Object>>) (Iterable<?>) elements();
      byKey =
          SchemaKeyedView.ifNeeded(
              InMemoryMultimapSideInputView.fromIterable(keyCoder, pairs), keyCoder);
    }
    return byKey;
  }
}
