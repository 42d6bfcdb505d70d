package dev.strobe.benchmarks.startup;

import dev.strobe.benchmarks.job.Engine;
import dev.strobe.benchmarks.job.Job;
import dev.strobe.benchmarks.job.Pipelines;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.TextIO;
import org.apache.beam.sdk.transforms.Count;
import org.apache.beam.sdk.transforms.FlatMapElements;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.TypeDescriptors;

/** Counts the words of a file, and returns the lines that it wrote. */
record WordCount(Engine engine, String inputFile) implements Job<List<String>> {
  @Override
  public List<String> run(Path folder) throws IOException {
    Path output = folder.resolve("output");
    Pipeline pipeline = Pipelines.create(engine, /* streaming= */ false, folder);
    pipeline
        .apply(TextIO.read().from(inputFile))
        .apply(
            FlatMapElements.into(TypeDescriptors.strings())
                .via((String line) -> List.of(line.split(" "))))
        .apply(Count.perElement())
        .apply(
            MapElements.into(TypeDescriptors.strings())
                .via((KV<String, Long> count) -> line(count.getKey(), count.getValue())))
        .apply(TextIO.write().to(output.resolve("counts").toString()));
    Pipelines.runToEnd(pipeline);

    List<String> lines = new ArrayList<>();
    try (Stream<Path> files = Files.list(output)) {
      for (Path shard : files.filter(Files::isRegularFile).toList()) {
        lines.addAll(Files.readAllLines(shard));
      }
    }
    return lines;
  }

  static String line(String word, long count) {
    return word + ": " + count;
  }
}
