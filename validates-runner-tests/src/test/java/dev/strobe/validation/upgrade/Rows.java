package dev.strobe.validation.upgrade;

import java.math.BigDecimal;
import java.util.List;
import java.util.stream.StreamSupport;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.CoderRegistry;
import org.apache.beam.sdk.coders.RowCoder;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.Combine;
import org.apache.beam.sdk.values.Row;

/** A number as a row, in schemas of which each may follow those before it. */
final class Rows {
  static final int LAST_VERSION = 2;

  /** From the first version to the last, one field goes and another comes. */
  static final String NOTE_IS_DROPPED = "--fieldNameMapping={\"note\":\"\"}";

  private Rows() {}

  static Schema schema(int version) {
    return switch (version) {
      case 0 -> Schema.builder().addInt32Field("n").addStringField("note").build();
      case 1 ->
          Schema.builder()
              .addNullableStringField("added")
              .addStringField("note")
              .addInt64Field("n")
              .build();
      default -> Schema.builder().addDecimalField("n").addNullableStringField("added").build();
    };
  }

  static Coder<Row> coder(int version) {
    return RowCoder.of(schema(version));
  }

  static Row of(int version, long number) {
    Row.Builder row = Row.withSchema(schema(version));
    String note = "long enough to push a collection out of its row";
    return switch (version) {
      case 0 -> row.addValues((int) number, note).build();
      case 1 -> row.addValues(null, note, number).build();
      default -> row.addValues(BigDecimal.valueOf(number), null).build();
    };
  }

  static long numberOf(Row row) {
    return row.<Number>getValue("n").longValue();
  }

  static List<Long> sorted(Iterable<Row> rows) {
    return StreamSupport.stream(rows.spliterator(), false).map(Rows::numberOf).sorted().toList();
  }

  /** Sums rows in a row. */
  static final class SumFn extends Combine.CombineFn<Row, Row, Long> {
    private final int version;

    SumFn(int version) {
      this.version = version;
    }

    @Override
    public Row createAccumulator() {
      return of(version, 0);
    }

    @Override
    public Row addInput(Row sum, Row input) {
      return of(version, numberOf(sum) + numberOf(input));
    }

    @Override
    public Row mergeAccumulators(Iterable<Row> sums) {
      return of(version, sorted(sums).stream().mapToLong(Long::longValue).sum());
    }

    @Override
    public Long extractOutput(Row sum) {
      return numberOf(sum);
    }

    @Override
    public Coder<Row> getAccumulatorCoder(CoderRegistry registry, Coder<Row> input) {
      return coder(version);
    }
  }
}
