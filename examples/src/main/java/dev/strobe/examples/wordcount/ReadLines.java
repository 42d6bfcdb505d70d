package dev.strobe.examples.wordcount;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.strobe.examples.cli.UsageException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.channels.Channels;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.beam.sdk.io.FileIO;
import org.apache.beam.sdk.io.FileSystems;
import org.apache.beam.sdk.io.TextIO;
import org.apache.beam.sdk.io.fs.EmptyMatchTreatment;
import org.apache.beam.sdk.io.fs.MatchResult.Metadata;
import org.apache.beam.sdk.io.fs.ResourceId;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.PBegin;
import org.apache.beam.sdk.values.PCollection;

/** Reads text in any encoding. {@link TextIO} can share one file among tasks, but only UTF-8. */
final class ReadLines extends PTransform<PBegin, PCollection<String>> {
  private final String pattern;
  private final String assumedEncoding;
  private final boolean allUtf8;

  private ReadLines(String pattern, Charset assumedEncoding, boolean allUtf8) {
    this.pattern = pattern;
    this.assumedEncoding = assumedEncoding.name();
    this.allUtf8 = allUtf8;
  }

  /** Looks at the files now, so that a missing or unreadable one stops the job before it starts. */
  static ReadLines from(String pattern, Charset assumedEncoding) throws IOException {
    Set<Charset> encodings =
        match(pattern).stream()
            .map(file -> Encodings.of(file, assumedEncoding))
            .collect(Collectors.toSet());
    return new ReadLines(pattern, assumedEncoding, encodings.equals(Set.of(UTF_8)));
  }

  @Override
  public PCollection<String> expand(PBegin begin) {
    if (allUtf8) {
      return begin.apply(TextIO.read().from(pattern));
    }
    return begin
        .apply(FileIO.match().filepattern(pattern))
        .apply(FileIO.readMatches())
        .apply(ParDo.of(new Decode(assumedEncoding)));
  }

  private static List<ResourceId> match(String pattern) throws IOException {
    List<ResourceId> files;
    try {
      files =
          FileSystems.match(pattern, EmptyMatchTreatment.ALLOW).metadata().stream()
              .map(Metadata::resourceId)
              .toList();
    } catch (IllegalArgumentException e) {
      throw new UsageException("--inputFile=%s: %s", pattern, String.valueOf(e.getMessage()));
    }
    if (files.isEmpty()) {
      throw new UsageException("--inputFile=%s: no such file.", pattern);
    }
    if (files.get(0).isDirectory()) {
      throw new UsageException("%s is a folder. Try --inputFile='%s*'", pattern, files.get(0));
    }
    return files;
  }

  private static final class Decode extends DoFn<FileIO.ReadableFile, String> {
    private final String assumedEncoding;

    Decode(String assumedEncoding) {
      this.assumedEncoding = assumedEncoding;
    }

    @ProcessElement
    public void process(@Element FileIO.ReadableFile file, OutputReceiver<String> lines)
        throws IOException {
      Charset encoding =
          Encodings.of(file.getMetadata().resourceId(), Charset.forName(assumedEncoding));
      try (var text =
          new BufferedReader(
              new InputStreamReader(Channels.newInputStream(file.open()), encoding))) {
        text.lines().forEach(lines::output);
      }
    }
  }
}
