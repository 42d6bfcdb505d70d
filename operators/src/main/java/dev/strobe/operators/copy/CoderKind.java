package dev.strobe.operators.copy;

import java.io.Externalizable;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.beam.sdk.coders.BooleanCoder;
import org.apache.beam.sdk.coders.ByteArrayCoder;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.DoubleCoder;
import org.apache.beam.sdk.coders.InstantCoder;
import org.apache.beam.sdk.coders.ListCoder;
import org.apache.beam.sdk.coders.MapCoder;
import org.apache.beam.sdk.coders.NullableCoder;
import org.apache.beam.sdk.coders.RowCoder;
import org.apache.beam.sdk.coders.SerializableCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.coders.VarIntCoder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.schemas.AutoValueSchema;
import org.apache.beam.sdk.schemas.JavaBeanSchema;
import org.apache.beam.sdk.schemas.JavaFieldSchema;
import org.apache.beam.sdk.schemas.SchemaCoder;
import org.apache.beam.sdk.schemas.annotations.DefaultSchema;
import org.jspecify.annotations.Nullable;

/** The coders whose values are plain data, by what they do with an object besides reading it. */
enum CoderKind {
  /** Reads only fields. */
  FIELDS,
  /** Calls a bean's getters. */
  GETTERS,
  /** Reads fields, unless Avro's annotations say otherwise. */
  AVRO,
  /** Converts values, as for a decimal of a given scale, and so could reject any of them. */
  CONVERTING_AVRO;

  // Avro is not on every job's class path.
  private static final String BEAM_AVRO = "org.apache.beam.sdk.extensions.avro.";
  private static final String AVRO_PACKAGE = "org.apache.avro.";
  private static final String GENERATED = AVRO_PACKAGE + "specific.AvroGenerated";
  private static final Set<String> AVRO_CODERS =
      Set.of(BEAM_AVRO + "coders.AvroCoder", BEAM_AVRO + "coders.AvroGenericCoder");
  private static final Set<Class<?>> COLLECTION_CODERS =
      Set.of(MapCoder.class, ListCoder.class, NullableCoder.class);
  private static final Set<Class<?>> SIMPLE_CODERS =
      Set.of(
          StringUtf8Coder.class,
          VarLongCoder.class,
          VarIntCoder.class,
          DoubleCoder.class,
          BooleanCoder.class,
          InstantCoder.class,
          ByteArrayCoder.class);
  private static final Set<String> HARMLESS_ANNOTATIONS =
      Set.of("AvroGenerated", "Nullable", "AvroName", "AvroAlias", "AvroDoc", "AvroDefault");

  /** Returns null for any other coder, such as the user's own. */
  static @Nullable CoderKind of(Coder<?> coder) {
    Class<?> type = coder.getClass();
    if (type == SerializableCoder.class || type == RowCoder.class) {
      return FIELDS;
    }
    if (type == SchemaCoder.class) {
      return ofSchema((SchemaCoder<?>) coder);
    }
    if (COLLECTION_CODERS.contains(type)) {
      return coder.getCoderArguments().stream().allMatch(CoderKind::readsFields) ? FIELDS : null;
    }
    return AVRO_CODERS.contains(type.getName()) ? ofAvro(coder) : null;
  }

  /** Whether an object that is in two places of a value may still be one object once decoded. */
  static boolean keepsSharing(Coder<?> coder) {
    return coder.getClass() == SerializableCoder.class
        || coder.getCoderArguments().stream().anyMatch(CoderKind::keepsSharing);
  }

  private static boolean readsFields(Coder<?> coder) {
    return SIMPLE_CODERS.contains(coder.getClass()) || of(coder) == FIELDS;
  }

  private static @Nullable CoderKind ofSchema(SchemaCoder<?> coder) {
    DefaultSchema schema =
        coder.getEncodedTypeDescriptor().getRawType().getAnnotation(DefaultSchema.class);
    String conversion = coder.getToRowFunction().getClass().getName();
    if (schema == null || !conversion.startsWith(SchemaCoder.class.getPackageName())) {
      return null;
    }
    if (schema.value() == JavaFieldSchema.class || schema.value() == AutoValueSchema.class) {
      return FIELDS;
    }
    return schema.value() == JavaBeanSchema.class ? GETTERS : null;
  }

  private static @Nullable CoderKind ofAvro(Coder<?> coder) {
    try {
      Object factory = coder.getClass().getMethod("getDatumFactory").invoke(coder);
      String schema = coder.getClass().getMethod("getSchema").invoke(coder).toString();
      if (!factory.getClass().getName().startsWith(BEAM_AVRO)) {
        return null;
      }
      boolean converts = schema.contains("\"logicalType\"") || schema.contains("\"fixed\"");
      return converts ? CONVERTING_AVRO : AVRO;
    } catch (ReflectiveOperationException e) {
      return null;
    }
  }

  boolean isAvro() {
    return this == AVRO || this == CONVERTING_AVRO;
  }

  /** Avro's own classes, and those that it generates, have hooks that only Java's coder calls. */
  boolean allowsCopiesOf(Class<?> type) {
    return !Externalizable.class.isAssignableFrom(type)
        || (isAvro()
            && (type.getName().startsWith(AVRO_PACKAGE)
                || annotationsOf(type).anyMatch(each -> each.getName().equals(GENERATED))));
  }

  /** Tests whether the coder does no more with an object than to read its fields. */
  Predicate<Object> onlyReads(PlainClass plain) {
    return switch (this) {
      case FIELDS -> value -> true;
      case GETTERS -> Getters.of(plain)::returnFields;
      case AVRO -> {
        boolean isOrdinary =
            Stream.concat(Stream.of(plain.type()), plain.fields().stream())
                .flatMap(CoderKind::annotationsOf)
                .filter(each -> each.getName().startsWith(AVRO_PACKAGE))
                .allMatch(each -> HARMLESS_ANNOTATIONS.contains(each.getSimpleName()));
        yield value -> isOrdinary;
      }
      case CONVERTING_AVRO -> value -> false;
    };
  }

  private static Stream<Class<?>> annotationsOf(AnnotatedElement element) {
    return Stream.of(element.getAnnotations()).map(Annotation::annotationType);
  }
}
