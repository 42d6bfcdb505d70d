package dev.strobe.operators.inspect;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.IterableCoder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.ListCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.transforms.join.CoGbkResult;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.TupleTag;
import org.jspecify.annotations.Nullable;

/**
 * Shortens the long texts and iterables of a value, in a copy that fits the same coder. It runs on
 * the task's thread, since a group may be read from the task's store.
 */
final class Abridger {
  private static final int MOST_VALUES = 20;
  private static final int MOST_VALUES_IN_ALL = 500;
  private static final int MOST_CHARS = 2000;

  private final Set<String> notes;
  private int valuesLeft = MOST_VALUES_IN_ALL;

  Abridger(Set<String> notes) {
    this.notes = notes;
  }

  @Nullable Object abridge(@Nullable Object value, Coder<?> coder) {
    if (coder instanceof KvCoder<?, ?> pairs && value instanceof KV<?, ?> pair) {
      return KV.of(
          abridge(pair.getKey(), pairs.getKeyCoder()),
          abridge(pair.getValue(), pairs.getValueCoder()));
    } else if ((coder instanceof IterableCoder || coder instanceof ListCoder)
        && value instanceof Iterable<?> items
        && isRepeatable(items)) {
      return firstOf(items, coder.getCoderArguments().get(0));
    } else if (coder instanceof CoGbkResult.CoGbkResultCoder sides
        && value instanceof CoGbkResult joined) {
      return firstOfEachSide(joined, sides.getUnionCoder().getElementCoders());
    } else if (coder instanceof StringUtf8Coder
        && value instanceof String text
        && text.length() > MOST_CHARS) {
      notes.add("A text is cut after %d characters.".formatted(MOST_CHARS));
      return text.substring(0, MOST_CHARS);
    }
    return value;
  }

  /** Any other iterable is left as it is, for {@link LazyParts} to find. */
  private static boolean isRepeatable(Iterable<?> items) {
    String type = items.getClass().getName();
    return (items instanceof Collection && type.startsWith("java."))
        || type.startsWith("dev.strobe.operators.state.")
        || type.startsWith("dev.strobe.operators.cells.")
        || type.startsWith("dev.strobe.operators.grouping.");
  }

  @SuppressWarnings("unchecked") // Each side keeps its own values.
  private CoGbkResult firstOfEachSide(CoGbkResult joined, List<? extends Coder<?>> coders) {
    CoGbkResult copy = CoGbkResult.empty();
    for (int side = 0; side < coders.size(); side++) {
      TupleTag<Object> tag = (TupleTag<Object>) joined.getSchema().getTag(side);
      copy = copy.and(tag, firstOf(joined.getAll(tag), coders.get(side)));
    }
    return copy;
  }

  private List<@Nullable Object> firstOf(Iterable<?> items, Coder<?> coder) {
    List<@Nullable Object> first = new ArrayList<>();
    Iterator<?> each = items.iterator();
    while (first.size() < MOST_VALUES && valuesLeft > 0 && each.hasNext()) {
      valuesLeft--;
      first.add(abridge(each.next(), coder));
    }
    if (each.hasNext()) {
      notes.add("Only the first values of an iterable are shown.");
    }
    return first;
  }
}
