package dev.strobe.examples.fraud.demo;

import dev.strobe.examples.cli.UsageException;
import dev.strobe.examples.fraud.FraudOptions;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/** A local {@code --checkpointLocation}, and the folders beside it that must last as long. */
record CheckpointFolder(Path path) {
  static Optional<CheckpointFolder> of(FraudOptions options) {
    return Optional.ofNullable(options.getCheckpointLocation()).map(CheckpointFolder::parse);
  }

  private static CheckpointFolder parse(String location) {
    try {
      if (location.startsWith("file:")) {
        return new CheckpointFolder(Path.of(URI.create(location)).normalize());
      }
      if (!location.isBlank() && !location.contains("://")) {
        return new CheckpointFolder(Path.of(location).toAbsolutePath().normalize());
      }
    } catch (IllegalArgumentException e) {
      throw new UsageException(
          "--checkpointLocation=%s: %s", location, String.valueOf(e.getMessage()));
    }
    throw new UsageException(
        "--checkpointLocation=%s: expected a local folder, unless both --bootstrapServers and"
            + " --output are given.",
        location);
  }

  Path totalsFolder() {
    return Path.of(path + "-totals");
  }

  /** A checkpoint holds offsets, which mean nothing to any broker but the one they came from. */
  Path brokerFolder() {
    Path folder = Path.of(path + "-kafka");
    if (!Files.exists(folder) && !isUnused()) {
      throw new UsageException(
          "%s is not a checkpoint of this demo, or its Kafka data (%s) is gone. Choose a new"
              + " --checkpointLocation.",
          path, folder);
    }
    return folder;
  }

  private boolean isUnused() {
    try (Stream<Path> files = Files.list(path)) {
      return files.findAny().isEmpty();
    } catch (IOException e) {
      return !Files.exists(path);
    }
  }
}
