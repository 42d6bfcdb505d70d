package dev.strobe.spark;

import static java.util.Objects.requireNonNullElse;

import dev.strobe.spark.adapter.ListJars;
import dev.strobe.spark.adapter.SparkLease;
import dev.strobe.spark.adapter.SparkSettings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.beam.sdk.options.FileStagingOptions;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.util.construction.resources.PipelineResources;

/**
 * Ships the job's classpath to the executors: Strobe, Beam and the user's code, for one class
 * loader.
 */
final class Staging {
  private Staging() {}

  /** Returns the files of {@code --filesToStage}, and refuses one that is missing. */
  static List<String> givenFiles(PipelineOptions options) {
    List<String> given =
        requireNonNullElse(options.as(FileStagingOptions.class).getFilesToStage(), List.of());
    for (String file : given) {
      if (!Files.exists(Path.of(file))) {
        throw new IllegalArgumentException(
            "--filesToStage names %s, which does not exist.".formatted(file));
      }
    }
    return given;
  }

  /** It may need an executor. */
  static void stage(SparkLease spark, PipelineOptions options) throws InterruptedException {
    List<String> given = givenFiles(options);
    if (!given.isEmpty()) {
      ship(spark, given.stream());
    } else if (!SparkSettings.isSubmitted()) {
      // Half of the classpath is Spark itself, which every task would have to check for changes.
      ship(
          spark,
          Stream.of(fileOf(ListJars.class.getProtectionDomain().getCodeSource().getLocation())));
      Set<String> installed = spark.installedJarNames();
      ship(
          spark,
          PipelineResources.detectClassPathResourcesToStage(Staging.class.getClassLoader(), options)
              .stream()
              .filter(
                  file ->
                      Files.exists(Path.of(file)) && !installed.contains(nameOf(Path.of(file)))));
    }
  }

  static String fileOf(URL codeSource) {
    if (!codeSource.getProtocol().equals("file")) {
      throw new IllegalArgumentException(
          "Spark's executors cannot load jars that are nested in a Spring Boot jar. Unpack it with \"java -Djarmode=tools -jar job.jar extract\", and run the jar in the folder that this makes.");
    }
    return Path.of(URI.create(codeSource.toString())).toString();
  }

  /**
   * Jars are copied, so that an executor that joins later gets the same code even after a new
   * build.
   */
  private static void ship(SparkLease spark, Stream<String> files) {
    Set<String> staged = spark.jarNames();
    Path folder = spark.temporaryFolder();
    for (String file :
        PipelineResources.prepareFilesForStaging(files.toList(), folder.toString())) {
      Path jar = Path.of(file).toAbsolutePath();
      // Spark knows a jar by its file name alone, which two may share.
      String unique =
          "%08x-%s".formatted(jar.toString().hashCode(), nameOf(jar).replaceAll("[^\\w.-]", "_"));
      try {
        if (!staged.contains(unique)) {
          spark.addJar(
              Files.copy(jar, folder.resolve(unique), StandardCopyOption.REPLACE_EXISTING));
        }
      } catch (IOException e) {
        throw new UncheckedIOException("Cannot stage " + jar + " for the executors", e);
      }
    }
  }

  private static String nameOf(Path file) {
    return String.valueOf(file.getFileName());
  }
}
