package dev.strobe.operators.copy;

import dev.strobe.operators.element.ByteSink;
import dev.strobe.operators.element.Codec;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.RowWithStorage;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Copies plain data classes, rows and generic records field by field, which is many times faster
 * than their coders.
 *
 * <p>A coder that only reads fields rejects a value only for a null or a class in the wrong place.
 * It is therefore tried whenever a place first holds one or the other, and for each value with
 * which it does more.
 */
final class FieldCopier<T> implements Copier<T> {
  private static final int DEEPEST = 8;
  private static final int MOST_BYTES = 1 << 16;
  private static final int PLACE_BYTES = 8;

  /** Stands for a value that only its coder can copy. */
  private static final Object UNFIT = new Object();

  private static final Set<Class<?>> IMMUTABLES =
      Set.of(
          Boolean.class,
          Byte.class,
          Short.class,
          Character.class,
          Integer.class,
          Long.class,
          Float.class,
          Double.class,
          BigDecimal.class,
          UUID.class,
          Instant.class,
          java.time.Instant.class,
          LocalDate.class);

  /** Copies the values of one class. */
  private interface Rule {
    Object copy(Object value, int depth) throws ReflectiveOperationException;
  }

  private interface ListMaker {
    List<@Nullable Object> emptyLike(List<?> list) throws ReflectiveOperationException;
  }

  private static final Rule NO_COPY = (value, depth) -> UNFIT;

  /** A class, or null, in one place. */
  private final class Find {
    final Rule rule;
    boolean isAccepted;

    Find(Rule rule) {
      this.rule = rule;
    }

    void meet() {
      if (!isAccepted) {
        untried.add(this);
      }
    }
  }

  /** The whole value, a field or a list's items, with what has been found there. */
  private final class Place {
    private final Map<Class<?>, Find> finds = new HashMap<>();
    private final Find nulls = new Find(NO_COPY);
    private @Nullable Class<?> lastClass;
    private Find last = nulls;

    @Nullable Object copy(@Nullable Object value, int depth) throws ReflectiveOperationException {
      bytes += PLACE_BYTES;
      if (value == null) {
        nulls.meet();
        return null;
      }
      if (value.getClass() != lastClass) {
        last = finds.computeIfAbsent(value.getClass(), type -> new Find(ruleFor(type)));
        lastClass = value.getClass();
      }
      last.meet();
      if (depth > DEEPEST || bytes > MOST_BYTES) {
        return UNFIT;
      }
      Object copy = last.rule.copy(value, depth + 1);
      return keepsSharing && copy != value && depth > 0 && wasCopied(value) ? UNFIT : copy;
    }
  }

  private final Codec<T> codec;
  private final CoderKind kind;
  private final ByteSink trial = new ByteSink(0);
  private final Place root = new Place();
  private final List<Find> untried = new ArrayList<>();
  private final boolean keepsSharing;
  private @Nullable Set<Object> copiedParts;
  private long bytes;
  private boolean isInDoubt;

  FieldCopier(Coder<T> coder, CoderKind kind) {
    this.codec = Codec.of(coder);
    this.kind = kind;
    this.keepsSharing = CoderKind.keepsSharing(coder);
  }

  @Override
  @SuppressWarnings("unchecked") // A copy has its value's class.
  public @Nullable T copy(@Nullable T value) {
    if (value == null) {
      return null;
    }
    bytes = 0;
    isInDoubt = kind == CoderKind.CONVERTING_AVRO;
    untried.clear();
    try {
      Object copy = root.copy(value, 0);
      if (copy == UNFIT || bytes > MOST_BYTES) {
        return null;
      }
      if (isInDoubt || !untried.isEmpty()) {
        codec.write(value, trial.reset());
        untried.forEach(find -> find.isAccepted = true);
      }
      return (T) copy;
    } catch (ReflectiveOperationException | RuntimeException rejected) {
      return null;
    } finally {
      copiedParts = null;
    }
  }

  @Override
  public long bytes() {
    return bytes;
  }

  /** Two copies of one part would no longer see each other's changes. */
  private boolean wasCopied(Object part) {
    if (copiedParts == null) {
      copiedParts = Collections.newSetFromMap(new IdentityHashMap<>(4));
    }
    return !copiedParts.add(part);
  }

  static boolean isImmutable(Class<?> type) {
    return IMMUTABLES.contains(type) || Enum.class.isAssignableFrom(type);
  }

  private Rule ruleFor(Class<?> type) {
    if (isImmutable(type)) {
      return (value, depth) -> value;
    }
    if (type == String.class) {
      return (value, depth) -> {
        bytes += ((String) value).length();
        return value;
      };
    }
    if (type == byte[].class) {
      return (value, depth) -> {
        bytes += ((byte[]) value).length;
        return bytes > MOST_BYTES ? UNFIT : ((byte[]) value).clone();
      };
    }
    if (type == ArrayList.class) {
      return ruleForLists(list -> new ArrayList<>(list.size()));
    }
    if (type == HashMap.class || type == LinkedHashMap.class) {
      return ruleForMaps();
    }
    GenericAvro avro = kind.isAvro() ? GenericAvro.around(type) : null;
    if (avro != null) {
      return ruleForGenericData(type, avro);
    }
    if (type == RowWithStorage.class) {
      return new OfRows();
    }
    PlainClass plain = PlainClass.of(type);
    return plain == null || !kind.allowsCopiesOf(type) ? NO_COPY : ruleForObjects(plain);
  }

  private Rule ruleForGenericData(Class<?> type, GenericAvro avro) {
    return switch (type.getSimpleName()) {
      case "Record" -> new OfRecords(avro);
      case "Array" -> ruleForLists(avro::emptyArrayLike);
      case "EnumSymbol" ->
          (value, depth) -> {
            // It cannot change, but its schema may lack the symbol.
            isInDoubt = true;
            return value;
          };
      default -> NO_COPY;
    };
  }

  private Rule ruleForLists(ListMaker lists) {
    Place items = new Place();
    return (value, depth) -> {
      List<@Nullable Object> copy = lists.emptyLike((List<?>) value);
      for (Object item : (List<?>) value) {
        Object itemCopy = items.copy(item, depth);
        if (itemCopy == UNFIT) {
          return UNFIT;
        }
        copy.add(itemCopy);
      }
      return copy;
    };
  }

  @SuppressWarnings("unchecked") // A clone takes what its original does.
  private Rule ruleForMaps() {
    Place keys = new Place();
    Place values = new Place();
    return (value, depth) -> {
      HashMap<?, ?> map = (HashMap<?, ?>) value;
      if (map.size() > MOST_BYTES / PLACE_BYTES) {
        return UNFIT;
      }
      // Only a clone knows whether a linked map is in the order of access.
      Map<@Nullable Object, @Nullable Object> copy =
          (Map<@Nullable Object, @Nullable Object>) map.clone();
      boolean isRefilled = false;
      List<@Nullable Object> parts = new ArrayList<>(2 * map.size());
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        Object key = keys.copy(entry.getKey(), depth);
        Object part = values.copy(entry.getValue(), depth);
        if (key == UNFIT || part == UNFIT) {
          return UNFIT;
        }
        isRefilled |= key != entry.getKey() || part != entry.getValue();
        parts.add(key);
        parts.add(part);
      }
      if (isRefilled) {
        copy.clear();
        for (int i = 0; i < parts.size(); i += 2) {
          copy.put(parts.get(i), parts.get(i + 1));
        }
      }
      return copy;
    };
  }

  /** All of Avro's generic records have one class, so each schema has places of its own. */
  private final class OfRecords implements Rule {
    private final GenericAvro avro;
    private final List<Place> places = new ArrayList<>();
    private @Nullable Object schema;

    OfRecords(GenericAvro avro) {
      this.avro = avro;
    }

    @Override
    public Object copy(Object value, int depth) throws ReflectiveOperationException {
      Object next = avro.schemaOf(value);
      if (!next.equals(schema)) {
        schema = next;
        places.clear();
        Stream.generate(Place::new).limit(avro.fieldsOf(value).length).forEach(places::add);
      }
      Object copy = avro.newRecord(next);
      @Nullable Object[] from = avro.fieldsOf(value);
      @Nullable Object[] to = avro.fieldsOf(copy);
      for (int i = 0; i < from.length; i++) {
        to[i] = places.get(i).copy(from[i], depth);
        if (to[i] == UNFIT) {
          return UNFIT;
        }
      }
      isInDoubt |= from.length == 0;
      return copy;
    }
  }

  /** A row may share its list of values with the DoFn that built it. */
  private final class OfRows implements Rule {
    private @Nullable Schema schema;
    private final List<Place> places = new ArrayList<>();

    @Override
    public Object copy(Object value, int depth) throws ReflectiveOperationException {
      Row row = (Row) value;
      if (!row.getSchema().equals(schema)) {
        expect(row.getSchema());
      }
      if (places.isEmpty() || row.getFieldCount() != places.size()) {
        return UNFIT;
      }
      List<@Nullable Object> parts = new ArrayList<>(places.size());
      for (int i = 0; i < places.size(); i++) {
        Object part = places.get(i).copy(row.getValue(i), depth);
        if (part == UNFIT) {
          return UNFIT;
        }
        parts.add(part);
      }
      return Row.withSchema(row.getSchema()).attachValues(parts);
    }

    /** A logical type could reject any value. */
    private void expect(Schema next) {
      schema = next;
      places.clear();
      if (next.getFields().stream().allMatch(field -> isPlain(field.getType()))) {
        next.getFields().forEach(field -> places.add(new Place()));
      }
    }

    private static boolean isPlain(Schema.@Nullable FieldType type) {
      return type != null
          && switch (type.getTypeName()) {
            case ARRAY -> isPlain(type.getCollectionElementType());
            case MAP -> isPlain(type.getMapKeyType()) && isPlain(type.getMapValueType());
            default -> type.getTypeName().isPrimitiveType() && !type.getTypeName().isLogicalType();
          };
    }
  }

  /** Shares an object that can never change. Any other needs a constructor without parameters. */
  private Rule ruleForObjects(PlainClass type) {
    List<PlainClass.Part> parts = type.references();
    List<Place> places = new ArrayList<>(parts.stream().map(part -> new Place()).toList());
    Predicate<Object> isOnlyRead = kind.onlyReads(type);
    return (value, depth) -> {
      isInDoubt = isInDoubt || !isOnlyRead.test(value);
      bytes += type.primitiveBytes();
      Object copy = type.isFinal() ? value : type.shallowCopy(value);
      for (int i = 0; i < places.size(); i++) {
        Object part = parts.get(i).get(value);
        Object partCopy = places.get(i).copy(part, depth);
        if (partCopy != part) {
          if (partCopy == UNFIT || type.isFinal()) {
            return UNFIT;
          }
          parts.get(i).field().set(copy, partCopy);
        }
      }
      return copy;
    };
  }
}
