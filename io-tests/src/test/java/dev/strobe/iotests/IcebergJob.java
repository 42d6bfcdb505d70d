package dev.strobe.iotests;

import java.nio.file.Path;
import java.util.Map;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.iceberg.IcebergCatalogConfig;
import org.apache.beam.sdk.io.iceberg.IcebergIO;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.apache.iceberg.catalog.TableIdentifier;
import org.joda.time.Duration;

/** Appends numbers to an Iceberg table in the given folder. */
final class IcebergJob {
  static final TableIdentifier TABLE = TableIdentifier.of("db", "numbers");
  private static final Schema SCHEMA = Schema.builder().addInt64Field("number").build();

  private IcebergJob() {}

  public static void main(String[] args) {
    pipeline(Path.of(args[0])).run().waitUntilFinish();
  }

  static IcebergCatalogConfig catalog(Path folder) {
    return IcebergCatalogConfig.builder()
        .setCatalogName("test")
        .setCatalogProperties(
            Map.of("type", "hadoop", "warehouse", folder.resolve("warehouse").toUri().toString()))
        .build();
  }

  static Pipeline pipeline(Path folder) {
    PCollection<Long> numbers =
        Numbers.read(
            "--runner=StrobeRunner",
            "--blockOnRun=false",
            "--checkpointLocation=" + folder.resolve("checkpoint"));
    numbers
        .apply(
            MapElements.into(TypeDescriptors.rows())
                .via((Long number) -> Row.withSchema(SCHEMA).addValue(number).build()))
        .setRowSchema(SCHEMA)
        .apply(
            IcebergIO.writeRows(catalog(folder))
                .to(TABLE)
                .withTriggeringFrequency(Duration.standardSeconds(1)));
    return numbers.getPipeline();
  }
}
