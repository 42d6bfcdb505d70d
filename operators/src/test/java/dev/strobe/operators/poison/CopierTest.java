package dev.strobe.operators.poison;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strobe.operators.copy.Copier;
import dev.strobe.operators.element.Codec;
import dev.strobe.operators.element.Element;
import dev.strobe.operators.element.ElementType;
import dev.strobe.operators.harness.FakeContext;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.beam.sdk.coders.BitSetCoder;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.DelegateCoder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.ListCoder;
import org.apache.beam.sdk.coders.MapCoder;
import org.apache.beam.sdk.coders.RowCoder;
import org.apache.beam.sdk.coders.SerializableCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.schemas.JavaBeanSchema;
import org.apache.beam.sdk.schemas.JavaFieldSchema;
import org.apache.beam.sdk.schemas.NoSuchSchemaException;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.SchemaRegistry;
import org.apache.beam.sdk.schemas.annotations.DefaultSchema;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.WindowingStrategy;
import org.joda.time.Instant;
import org.junit.jupiter.api.Test;

class CopierTest {
  private final FakeContext context = new FakeContext();

  @Test
  void aReusedObjectIsEmittedAsItWasAtEachOutput() throws NoSuchSchemaException {
    List<String> emitted = new ArrayList<>();
    HeldOutput.Port<KV<String, Order>> port =
        HeldOutput.Port.of(
            typeOf(KvCoder.of(StringUtf8Coder.of(), orders())),
            element -> emitted.add(element.getValue().getValue().toString()));
    HeldOutput output = new HeldOutput(context, List.of(port));
    Order order = new Order();
    for (String item : List.of("a", "b")) {
      order.items.add(item);
      order.code[0]++;
      order.cents++;
      output.add(0, port, Element.inGlobalWindow(KV.of("key", order), Instant.EPOCH));
    }
    order.items.clear();
    output.seal();
    output.emit();

    assertThat(emitted).containsExactly("shop [a] 1 1", "shop [a, b] 2 2");
  }

  @Test
  void eachTryAndTheLetterHaveTheOriginalInput() throws NoSuchSchemaException {
    Call<Order> call =
        new CallRecorder<>(context, typeOf(orders()))
            .callFor(null, Element.inGlobalWindow(new Order(), Instant.EPOCH));
    for (int tries = 0; tries < 3; tries++) {
      Order input = call.takeElement().getValue();
      assertThat(input).hasToString("shop [] 0 0");
      input.items.add("changed");
      input.cents++;
    }

    Codec<Order> codec = Codec.of(orders());
    assertThat(codec.fromBytes(call.encodeValue(codec))).hasToString("shop [] 0 0");
  }

  @Test
  void aNullThatTheCoderRejectsIsNeverTaken() throws NoSuchSchemaException {
    Copier<Order> copier = Copier.of(orders());
    Order bad = new Order();
    bad.shop = null;
    for (int round = 0; round < 2; round++) {
      assertThat(copier.copy(new Order())).hasToString("shop [] 0 0");
      assertThat(copier.copy(bad)).isNull();
    }

    HeldOutput.Port<Order> port = HeldOutput.Port.of(typeOf(orders()), element -> {});
    HeldOutput output = new HeldOutput(context, List.of(port));
    assertThatThrownBy(() -> output.add(0, port, Element.inGlobalWindow(bad, Instant.EPOCH)))
        .hasStackTraceContaining("non-nullable field");
  }

  @Test
  void theCoderOfATimeThatIsCopiedAcceptsAnyPrecision() throws NoSuchSchemaException {
    Codec<Timed> codec = Codec.of(SchemaRegistry.createDefault().getSchemaCoder(Timed.class));
    Timed timed = new Timed();

    assertThat(codec.fromBytes(codec.toBytes(timed)).time).isEqualTo(timed.time);
  }

  @Test
  void onlyWhatCanNeverChangeIsShared() {
    Copier<Box> copier = Copier.of(SerializableCoder.of(Box.class));
    for (Box fixed : List.of(new Box("text"), new Box(null), new Box(new Box(1L)))) {
      assertThat(copier.copy(fixed)).isSameAs(fixed);
    }
    for (Object contents :
        List.of(new byte[1], new int[1], new ArrayList<>(), new BitSet(), new Object())) {
      assertThat(copier.copy(new Box(contents))).isNull();
    }
  }

  @Test
  void aCycleOrAHugeValueIsLeftToTheCoder() {
    Copier<Link> copier = Copier.of(SerializableCoder.of(Link.class));
    Link link = new Link();
    assertThat(copier.copy(link)).isNotNull().isNotSameAs(link);

    link.next = link;
    assertThat(copier.copy(link)).isNull();
    link.next = "x".repeat(1 << 20);
    assertThat(copier.copy(link)).isNull();
  }

  @Test
  void partsThatAreOneObjectStayOneIfTheCoderKeepsThemSo() {
    Coder<Basket> coder = SerializableCoder.of(Basket.class);
    Basket basket = new Basket();
    basket.items.add(new Link());
    basket.newest = new Link();
    Copier<Basket> copier = Copier.of(coder);
    Copier<List<Basket>> ofLists = Copier.of(ListCoder.of(coder));
    List<Basket> list = new ArrayList<>(List.of(basket));
    for (int round = 0; round < 2; round++) {
      assertThat(copier.copy(basket)).isNotNull();
      assertThat(ofLists.copy(list)).isNotNull();
    }

    basket.newest = basket.items.get(0);
    Call<Basket> call =
        new CallRecorder<>(context, typeOf(coder))
            .callFor(null, Element.inGlobalWindow(basket, Instant.EPOCH));
    for (int tries = 0; tries < 2; tries++) {
      Basket input = call.takeElement().getValue();
      assertThat(input.newest).isSameAs(input.items.get(0));
    }
    assertThat(copier.copy(basket)).isNull();
    assertThat(ofLists.copy(list)).isNull();
  }

  @Test
  void aRowIsCopiedUnlessItsCoderRejectsIt() {
    Schema schema = Schema.builder().addStringField("name").addInt64Field("cents").build();
    Copier<Row> copier = Copier.of(RowCoder.of(schema));
    List<Object> values = new ArrayList<>(List.of("a", 1L));
    Row row = Row.withSchema(schema).attachValues(values);
    Row copy = copier.copy(row);
    values.set(1, "no number");

    assertThat(copy).isEqualTo(Row.withSchema(schema).addValues("a", 1L).build());
    assertThat(copier.copy(row)).isNull();
  }

  @Test
  void aBeanIsCopiedUnlessAGetterMakesItsCoderRejectIt() throws NoSuchSchemaException {
    Copier<Bean> copier = Copier.of(SchemaRegistry.createDefault().getSchemaCoder(Bean.class));
    Bean bean = new Bean();
    assertThat(copier.copy(bean)).isNotSameAs(bean).usingRecursiveComparison().isEqualTo(bean);

    bean.setShop("");
    assertThat(copier.copy(bean)).isNull();
    bean.setShop("shop");
    assertThat(copier.copy(bean)).isNotNull();
    bean.setCents(-1);
    assertThat(copier.copy(bean)).isNull();
  }

  @Test
  void aMapIsCopiedWithItsValuesUnlessItsCoderRejectsIt() {
    Copier<Map<String, List<Long>>> copier =
        Copier.of(MapCoder.of(StringUtf8Coder.of(), ListCoder.of(VarLongCoder.of())));
    Map<String, List<Long>> map = new LinkedHashMap<>();
    map.put("b", new ArrayList<>(List.of(1L)));
    map.put("a", new ArrayList<>());
    Map<String, List<Long>> copy = copier.copy(map);
    map.get("b").add(null);
    map.remove("a");

    assertThat(copy).hasToString("{b=[1], a=[]}");
    assertThat(copier.copy(map)).isNull();
  }

  @Test
  void aRowIsCopiedWithItsMap() {
    Schema schema =
        Schema.builder()
            .addMapField("tags", Schema.FieldType.STRING, Schema.FieldType.STRING)
            .build();
    Copier<Row> copier = Copier.of(RowCoder.of(schema));
    Map<String, String> tags = new HashMap<>(Map.of("a", "b"));
    Row row = Row.withSchema(schema).attachValues(List.<Object>of(tags));
    Row copy = copier.copy(row);
    tags.put("c", null);

    assertThat(copy.getMap("tags")).isEqualTo(Map.of("a", "b"));
    assertThat(copier.copy(row)).isNull();
  }

  @Test
  void outputThatOnlyItsCoderCanCopyIsEmittedAsItWas() {
    List<String> emitted = new ArrayList<>();
    HeldOutput.Port<BitSet> port =
        HeldOutput.Port.of(
            typeOf(BitSetCoder.of()), element -> emitted.add(element.getValue().toString()));
    HeldOutput output = new HeldOutput(context, List.of(port));
    BitSet bits = new BitSet();
    for (int bit : List.of(1, 2)) {
      bits.set(bit);
      output.add(0, port, Element.inGlobalWindow(bits, Instant.EPOCH));
    }
    bits.clear();
    output.seal();
    output.emit();

    assertThat(emitted).containsExactly("{1}", "{1, 2}");
  }

  @Test
  void outputWithItsOwnCoderIsTriedOnlyIfItMayBeEncoded() {
    Coder<Reading> coder =
        DelegateCoder.of(StringUtf8Coder.of(), reading -> reading.name, name -> new Reading());
    Reading nameless = new Reading();
    nameless.name = null;

    assertThat(Copier.ofOutput(coder, true).copy(nameless)).isNull();
    assertThat(Copier.ofOutput(coder, false).copy(nameless)).isNotNull().isNotSameAs(nameless);
  }

  @Test
  void outputWithItsOwnCoderKeepsItsIdentityUnlessItHasChanged() {
    Coder<Reading> coder =
        DelegateCoder.of(StringUtf8Coder.of(), reading -> reading.name, name -> new Reading());
    List<Reading> emitted = new ArrayList<>();
    HeldOutput.Port<KV<String, Reading>> port =
        HeldOutput.Port.of(
            typeOf(KvCoder.of(StringUtf8Coder.of(), coder)),
            element -> emitted.add(element.getValue().getValue()));
    HeldOutput output = new HeldOutput(context, List.of(port));
    List<Consumer<Reading>> changes =
        List.of(
            reading -> {},
            reading -> reading.name = "other",
            reading -> reading.count++,
            reading -> reading.level += 0.25f,
            reading -> reading.isSet = true);
    List<Reading> originals = new ArrayList<>();
    for (Consumer<Reading> change : changes) {
      Reading reading = new Reading();
      originals.add(reading);
      output.add(0, port, Element.inGlobalWindow(KV.of("key", reading), Instant.EPOCH));
      change.accept(reading);
    }
    output.seal();
    output.emit();

    assertThat(emitted.get(0)).isSameAs(originals.get(0));
    assertThat(emitted)
        .hasSize(changes.size())
        .allSatisfy(each -> assertThat(each).usingRecursiveComparison().isEqualTo(new Reading()));

    Reading bad = new Reading();
    bad.name = null;
    assertThatThrownBy(
            () -> output.add(0, port, Element.inGlobalWindow(KV.of("key", bad), Instant.EPOCH)))
        .hasStackTraceContaining("cannot encode a null");
  }

  private static Coder<Order> orders() throws NoSuchSchemaException {
    return SchemaRegistry.createDefault().getSchemaCoder(Order.class);
  }

  private static <T> ElementType<T> typeOf(Coder<T> coder) {
    return new ElementType<>(coder, WindowingStrategy.globalDefault());
  }

  @DefaultSchema(JavaFieldSchema.class)
  public static final class Order {
    public String shop = "shop";
    public List<String> items = new ArrayList<>();
    public byte[] code = new byte[1];
    public long cents;

    @Override
    public String toString() {
      return shop + " " + items + " " + code[0] + " " + cents;
    }
  }

  @DefaultSchema(JavaFieldSchema.class)
  public static final class Timed {
    public java.time.Instant time = java.time.Instant.ofEpochSecond(1, 1);
  }

  @DefaultSchema(JavaBeanSchema.class)
  public static final class Bean {
    private String shop = "shop";
    private long cents;

    public String getShop() {
      return shop.isEmpty() ? null : shop;
    }

    public void setShop(String shop) {
      this.shop = shop;
    }

    public long getCents() {
      if (cents < 0) {
        throw new IllegalStateException("The amount is negative");
      }
      return cents;
    }

    public void setCents(long cents) {
      this.cents = cents;
    }
  }

  static final class Reading {
    String name = "name";
    int count;
    float level;
    boolean isSet;
  }

  private record Box(Object contents) implements Serializable {}

  static final class Basket implements Serializable {
    List<Link> items = new ArrayList<>();
    Link newest;
  }

  static final class Link implements Serializable {
    Object next;
  }
}
