package dev.strobe.flinktests;

import dev.strobe.state.CheckpointStorage;
import dev.strobe.state.CheckpointStorageProvider;
import dev.strobe.state.format.Content;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;

/** A folder, as {@code failing:/PATH?PREFIX}, that refuses each file whose path has the prefix. */
public record FailingStorage(CheckpointStorage folder, String prefix) implements CheckpointStorage {
  static final String FAULT = "The process dies here";

  /** Adds the scheme. */
  public static final class Provider implements CheckpointStorageProvider {
    @Override
    public Set<String> schemes() {
      return Set.of("failing");
    }

    @Override
    public CheckpointStorage open(URI location) {
      return new FailingStorage(
          CheckpointStorage.inFolder(Path.of(location.getPath())), location.getQuery());
    }
  }

  @Override
  public String location() {
    return folder.location();
  }

  @Override
  public void create(String path, Content content) throws IOException {
    if (path.startsWith(prefix)) {
      // An IOException would be retried.
      throw new IllegalStateException(FAULT);
    }
    folder.create(path, content);
  }

  @Override
  public InputStream read(String path) throws IOException {
    return folder.read(path);
  }

  @Override
  public List<String> list(String path) throws IOException {
    return folder.list(path);
  }

  @Override
  public void delete(String path) throws IOException {
    folder.delete(path);
  }
}
