package dev.strobe.examples.fraud;

import static org.apache.beam.sdk.values.TypeDescriptors.kvs;
import static org.apache.beam.sdk.values.TypeDescriptors.longs;
import static org.apache.beam.sdk.values.TypeDescriptors.strings;

import java.math.BigDecimal;
import org.apache.beam.sdk.io.Compression;
import org.apache.beam.sdk.io.FileIO;
import org.apache.beam.sdk.io.TextIO;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.Sum;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.PaneInfo;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PDone;
import org.joda.time.Duration;
import org.joda.time.format.DateTimeFormat;
import org.joda.time.format.DateTimeFormatter;

/**
 * Writes what each merchant took, one CSV file to a minute. Payments that come after their minute
 * was written get further files, so the files of a minute add up to its totals.
 */
final class WriteMerchantTotals extends PTransform<PCollection<Payment>, PDone> {
  private static final DateTimeFormatter MINUTE =
      DateTimeFormat.forPattern("yyyy-MM-dd'T'HH-mm'Z'").withZoneUTC();

  private final String folder;

  WriteMerchantTotals(String folder) {
    this.folder = folder;
  }

  @Override
  public PDone expand(PCollection<Payment> payments) {
    payments
        .apply(
            "Key by merchant",
            MapElements.into(kvs(strings(), longs()))
                .via(payment -> KV.of(payment.merchant(), payment.cents())))
        .apply(
            "Cut into minutes",
            Window.<KV<String, Long>>into(FixedWindows.of(Duration.standardMinutes(1)))
                .withAllowedLateness(Duration.standardDays(1))
                .discardingFiredPanes())
        .apply("Sum", Sum.longsPerKey())
        .apply("Format", MapElements.into(strings()).via(WriteMerchantTotals::csvLine))
        .apply(
            "Write",
            FileIO.<String>write()
                .via(TextIO.sink().withHeader("merchant,total"))
                .to(folder)
                .withNaming(WriteMerchantTotals::fileName)
                .withNumShards(1));
    return PDone.in(payments.getPipeline());
  }

  private static String csvLine(KV<String, Long> total) {
    String merchant = total.getKey();
    if (merchant.chars().anyMatch(character -> ",\"\r\n".indexOf(character) >= 0)) {
      merchant = '"' + merchant.replace("\"", "\"\"") + '"';
    }
    return merchant + "," + BigDecimal.valueOf(total.getValue(), 2);
  }

  private static String fileName(
      BoundedWindow minute, PaneInfo pane, int shards, int shard, Compression compression) {
    String addition = pane.isFirst() ? "" : "-late-" + pane.getIndex();
    return "totals-" + MINUTE.print(minute.maxTimestamp()) + addition + ".csv";
  }
}
