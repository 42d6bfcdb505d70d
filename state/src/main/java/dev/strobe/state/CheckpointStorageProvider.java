package dev.strobe.state;

import java.net.URI;

/** Adds a URI scheme to {@link Checkpoint#open(String)}. Found through {@link ServiceLoader}. */
public interface CheckpointStorageProvider {
  /** The scheme in lower case, such as {@code s3}. */
  String scheme();

  /**
   * Opens the storage without writing to it.
   *
   * @throws IllegalArgumentException with the cause and the mend, if the location is unusable
   */
  CheckpointStorage open(URI location);
}
