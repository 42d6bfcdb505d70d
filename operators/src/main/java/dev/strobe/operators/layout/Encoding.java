package dev.strobe.operators.layout;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.strobe.operators.beam.SerialVersions;
import java.io.Serializable;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.beam.sdk.coders.Coder;
import org.jspecify.annotations.Nullable;

/**
 * Describes what a coder writes, in terms that are the same in every run and need no user classes.
 *
 * @param kind one of the constants here, the name of a {@link StandardCoders standard coder}, or
 *     else the coder's class
 * @param detail whatever else decides the bytes
 * @param serialized a coder that cannot be rebuilt from the rest, Java-serialized and in Base64. It
 *     takes no part in comparisons.
 * @param code the fingerprint of a user's coder, or of the user's functions in a DelegateCoder.
 *     Format 1 has none.
 */
public record Encoding(
    String kind,
    String detail,
    List<Encoding> parts,
    @Nullable String serialized,
    @Nullable Fingerprint code)
    implements Serializable {
  /** The kind of a Beam row. The parts are its fields, in the order of their bytes. */
  static final String ROW = "row";

  /** The detail of a row that has no header. */
  static final String STATIC = "static";

  /** The kind of a row's field. The detail is the field's name, and the one part is its type. */
  static final String FIELD = "field";

  /** The kind of a logical type. The detail is its meaning, and the one part is its base type. */
  static final String LOGICAL = "logical";

  /** The kind of an Avro value. The detail is the schema. */
  static final String AVRO = "avro";

  static final String NULLABLE = "Nullable";

  public Encoding {
    parts = List.copyOf(parts);
  }

  Encoding(String kind, String detail, List<Encoding> parts) {
    this(kind, detail, parts, null, null);
  }

  static Encoding of(String kind, String detail, Encoding... parts) {
    return new Encoding(kind, detail, List.of(parts));
  }

  public boolean isSameAs(Encoding other) {
    return kind.equals(other.kind)
        && (detail.equals(other.detail) || SerialVersions.areCompatible(detail, other.detail))
        && parts.size() == other.parts.size()
        && IntStream.range(0, parts.size())
            .allMatch(i -> parts.get(i).isSameAs(other.parts.get(i)));
  }

  /**
   * Builds a coder for the same bytes. It decodes a row as a map by field name, an Avro record as a
   * generic record, and a logical type as its base type.
   *
   * @throws IllegalArgumentException if that takes a class which is missing or has changed
   */
  @SuppressWarnings("unchecked") // Whatever it decodes, it can encode.
  public <T> Coder<T> toCoder() {
    if (serialized != null) {
      return (Coder<T>)
          StoredClasses.TABLE.deserialize(
              Base64.getDecoder().decode(serialized), "the coder " + this);
    }
    return (Coder<T>)
        switch (kind) {
          case ROW -> new FieldsCoder(this);
          case AVRO -> new GenericAvroCoder(detail);
          case LOGICAL -> part().toCoder();
          case WorkerValue.ONE, WorkerValue.SEQUENCE -> new WorkerValue.Coder(this);
          default ->
              StandardCoders.build(kind, parts.stream().<Coder<?>>map(Encoding::toCoder).toList());
        };
  }

  /** Returns this encoding, and then its parts at any depth. */
  public Stream<Encoding> withAllParts() {
    return Stream.concat(Stream.of(this), parts.stream().flatMap(Encoding::withAllParts));
  }

  /** The names of its Beam and Avro schemas' fields, at any depth. */
  public Set<String> fieldNames() {
    Set<String> names = new TreeSet<>();
    for (Encoding each : withAllParts().toList()) {
      if (each.kind.equals(FIELD)) {
        names.add(each.detail);
      } else if (each.kind.equals(AVRO)) {
        try {
          addAvroFields(new JsonMapper().readTree(each.detail), names);
        } catch (JsonProcessingException e) {
          throw new IllegalArgumentException("An Avro schema is not JSON", e);
        }
      }
    }
    return names;
  }

  private static void addAvroFields(JsonNode schema, Set<String> names) {
    schema.path("fields").forEach(field -> names.add(field.path("name").asText()));
    schema.forEach(part -> addAvroFields(part, names));
  }

  /** Returns the part of an encoding that has only one. */
  Encoding part() {
    return parts.get(0);
  }

  /** Whether it is a Beam row, whose parts are its fields. */
  @JsonIgnore
  public boolean isRow() {
    return kind.equals(ROW);
  }

  boolean allowsNull() {
    return kind.equals(NULLABLE);
  }

  Encoding withoutNull() {
    return allowsNull() ? part() : this;
  }

  @Override
  public String toString() {
    if (kind.equals(FIELD)) {
      return detail + ": " + part();
    } else if (kind.equals(WorkerValue.ONE) || kind.equals(WorkerValue.SEQUENCE)) {
      return part().toString();
    } else if (kind.equals(WorkerValue.FOREIGN)) {
      return detail;
    }
    String inner =
        Stream.concat(Stream.of(detail), parts.stream().map(Encoding::toString))
            .filter(word -> !word.isEmpty())
            .collect(Collectors.joining(", "));
    return inner.isEmpty() ? kind : kind + "(" + inner + ")";
  }
}
