package dev.strobe.validation.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.operators.copy.Copier;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;
import org.apache.avro.reflect.AvroEncode;
import org.apache.avro.reflect.CustomEncoding;
import org.apache.avro.specific.AvroGenerated;
import org.apache.avro.specific.SpecificRecordBase;
import org.apache.avro.util.Utf8;
import org.apache.beam.sdk.extensions.avro.coders.AvroCoder;
import org.junit.jupiter.api.Test;

/** Careful calls copy an Avro value without encoding it, but never one that its coder rejects. */
class AvroCopiesTest {
  @Test
  void aPlainClassIsCopiedUnlessItHasAForbiddenNull() {
    Copier<Order> copier = Copier.of(AvroCoder.of(Order.class));
    Order order = new Order();
    assertThat(copier.copy(order)).isNotSameAs(order).usingRecursiveComparison().isEqualTo(order);

    order.shop = null;
    assertThat(copier.copy(order)).isNull();
  }

  @Test
  void everyValueOfALogicalTypeIsTried() {
    Copier<Stamp> copier =
        Copier.of(
            AvroCoder.of(
                Stamp.class, recordOf("{'type':'long','logicalType':'timestamp-millis'}")));
    Stamp stamp = new Stamp();
    assertThat(copier.copy(stamp)).isNotNull();

    stamp.value = Instant.MAX;
    assertThat(copier.copy(stamp)).isNull();
  }

  @Test
  void everyValueWithItsOwnEncodingIsTried() {
    Copier<Coded> copier = Copier.of(AvroCoder.of(Coded.class));
    Coded coded = new Coded();
    assertThat(copier.copy(coded)).isNotNull();

    coded.number = "one";
    assertThat(copier.copy(coded)).isNull();
  }

  @Test
  void aGeneratedClassIsCopiedWithItsText() {
    Generated value = new Generated();
    Generated copy = Copier.of(AvroCoder.specific(Generated.class, Generated.SCHEMA$)).copy(value);
    ((Utf8) value.value).set("new");

    assertThat(copy.value).hasToString("old");
  }

  @Test
  void aGenericRecordIsCopiedWithItsCollectionsUnlessItsCoderRejectsIt() {
    Schema schema = recordOf("{'type':'map','values':{'type':'array','items':'string'}}");
    Utf8 text = new Utf8("old");
    List<Object> items =
        new GenericData.Array<>(schema.getField("value").schema().getValueType(), List.of(text));
    GenericRecord record = new GenericData.Record(schema);
    record.put(0, new HashMap<>(Map.of(text, items)));
    Copier<GenericRecord> copier = Copier.of(AvroCoder.of(schema));
    GenericRecord copy = copier.copy(record);
    text.set("new");
    items.add(null);

    assertThat(copy).hasToString("{\"value\": {\"old\": [\"old\"]}}");
    assertThat(copier.copy(record)).isNull();
  }

  @Test
  void everySymbolOfAGenericRecordIsTried() {
    Schema schema = recordOf("{'type':'enum','name':'E','symbols':['A']}");
    Schema symbols = schema.getField("value").schema();
    Copier<GenericRecord> copier = Copier.of(AvroCoder.of(schema));
    GenericRecord record = new GenericData.Record(schema);
    record.put(0, new GenericData.EnumSymbol(symbols, "A"));
    assertThat(copier.copy(record)).isEqualTo(record).isNotSameAs(record);

    record.put(0, new GenericData.EnumSymbol(symbols, "B"));
    assertThat(copier.copy(record)).isNull();
  }

  private static Schema recordOf(String type) {
    String json =
        "{'type':'record','name':'R','namespace':'test','fields':[{'name':'value','type':%s}]}";
    return new Schema.Parser().parse(json.formatted(type).replace('\'', '"'));
  }

  static final class Order {
    String shop = "shop";
    long cents = 1;
  }

  static final class Stamp {
    Instant value = Instant.EPOCH;
  }

  static final class Coded {
    @AvroEncode(using = AsLong.class)
    String number = "1";
  }

  public static final class AsLong extends CustomEncoding<String> {
    public AsLong() {
      schema = Schema.create(Schema.Type.LONG);
    }

    @Override
    protected void write(Object text, Encoder out) throws IOException {
      out.writeLong(Long.parseLong((String) text));
    }

    @Override
    protected String read(Object reuse, Decoder in) throws IOException {
      return Long.toString(in.readLong());
    }
  }

  /** It has the shape of what Avro's compiler writes. */
  @AvroGenerated
  public static final class Generated extends SpecificRecordBase {
    public static final Schema SCHEMA$ = recordOf("'string'");

    private CharSequence value = new Utf8("old");

    @Override
    public Schema getSchema() {
      return SCHEMA$;
    }

    @Override
    public Object get(int field) {
      return value;
    }

    @Override
    public void put(int field, Object text) {
      value = (CharSequence) text;
    }
  }
}
