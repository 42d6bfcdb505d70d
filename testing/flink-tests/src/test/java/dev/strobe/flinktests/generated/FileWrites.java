package dev.strobe.flinktests.generated;

import org.apache.beam.sdk.io.FileIO;
import org.apache.beam.sdk.io.TextIO;
import org.apache.beam.sdk.transforms.ToString;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.PCollection;

/** Windowed writes of text files. */
final class FileWrites {
  private FileWrites() {}

  static void windowed(Graph graph) {
    PCollection<String> lines =
        graph
            .input()
            .apply(graph.name(), Window.into(FixedWindows.of(graph.millis(400, 1000))))
            .apply(graph.name(), ToString.kvs());
    String folder = graph.options.getFilesFolder() + "/" + graph.name();
    int shards = 1 + graph.random.nextInt(3);
    if (graph.random.nextBoolean()) {
      lines.apply(
          graph.name(),
          TextIO.write().to(folder + "/part").withWindowedWrites().withNumShards(shards));
    } else {
      lines.apply(
          graph.name(), FileIO.<String>write().via(TextIO.sink()).to(folder).withNumShards(shards));
    }
  }
}
