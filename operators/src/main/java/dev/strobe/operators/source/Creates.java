package dev.strobe.operators.source;

import dev.strobe.connector.FieldAccess;
import dev.strobe.operators.beam.BeamInternals;
import dev.strobe.operators.beam.BeamInternals.JavaClass;
import dev.strobe.operators.layout.Fields;
import dev.strobe.operators.secrets.ObjectGraphs;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.io.Source;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.util.CoderUtils;
import org.jspecify.annotations.Nullable;

/** Reads the elements of a {@code Create}, which Beam keeps encoded in private fields. */
public final class Creates {
  private Creates() {}

  /** Returns a {@code Create}'s sole element in a list, or an empty list; else the source. */
  public static Object settingsOf(Source<?> source) throws IOException {
    if (!JavaClass.CREATE_SOURCE.isClassOf(source)) {
      return source;
    }
    return encodedIn(source).size() == 1 ? elementsOf(source) : List.of();
  }

  /** Whether the source is a {@code Create} of one element. */
  public static boolean makesOne(Source<?> source) {
    return JavaClass.CREATE_SOURCE.isClassOf(source) && encodedIn(source).size() == 1;
  }

  /** Whether the DoFn is Beam's expansion of a {@code Create} of one element. */
  public static boolean makesOne(DoFn<?, ?> fn) throws IOException {
    return makerIn(fn).isPresent();
  }

  /** Returns the element in a list, if the DoFn is Beam's expansion of a one-element Create. */
  public static Optional<List<?>> createdBy(DoFn<?, ?> fn) throws IOException {
    Object maker = makerIn(fn).orElse(null);
    if (maker == null) {
      return Optional.empty();
    }
    byte[] encoded = (byte[]) field(maker, BeamInternals.CREATED_ELEMENT).orElseThrow();
    return Optional.of(
        Collections.singletonList(CoderUtils.decodeFromByteArray(coderIn(maker), encoded)));
  }

  private static Optional<Object> makerIn(DoFn<?, ?> fn) throws IOException {
    List<Object> makers = new ArrayList<>();
    ObjectGraphs.serialize(
        fn,
        each -> {
          if (each.getClass().getName().startsWith(JavaClass.CREATE.className() + "$")) {
            makers.add(each);
          }
          return each;
        },
        OutputStream.nullOutputStream());
    return makers.stream()
        .filter(maker -> field(maker, BeamInternals.CREATED_ELEMENT).orElse(null) instanceof byte[])
        .findFirst();
  }

  static List<?> elementsOf(Source<?> create) throws IOException {
    Coder<?> coder = create.getOutputCoder();
    List<@Nullable Object> elements = new ArrayList<>();
    for (Object bytes : encodedIn(create)) {
      elements.add(CoderUtils.decodeFromByteArray(coder, (byte[]) bytes));
    }
    return elements;
  }

  private static List<?> encodedIn(Source<?> create) {
    return (List<?>)
        field(create, BeamInternals.CREATED_ELEMENTS)
            .orElseThrow(() -> unsupported(create, "the elements"));
  }

  private static Coder<?> coderIn(Object maker) {
    return (Coder<?>)
        Fields.of(maker.getClass()).stream()
            .map(field -> Fields.valueOf(field, maker))
            .filter(Coder.class::isInstance)
            .findFirst()
            .orElseThrow(() -> unsupported(maker, "the coder"));
  }

  private static Optional<Object> field(Object owner, String name) {
    return Fields.of(owner.getClass()).stream()
        .filter(field -> field.getName().equals(name))
        .findFirst()
        .map(field -> Fields.valueOf(field, owner));
  }

  private static LinkageError unsupported(Object owner, String member) {
    return FieldAccess.DEFAULT.missing(owner.getClass().getName(), member, null);
  }
}
