package dev.strobe.state.format;

/** The kinds of file in a checkpoint. */
public enum FileKind {
  CLAIM("claims", "claim", 'O'),
  LEASE("claims", "lease", 'E'),
  STANDBY("claims", "standby", 'W'),
  RELEASE("claims", "release", 'X'),
  STOP("claims", "stop", 'T'),
  COMMIT("commits", "commit", 'C'),
  RECEIPT("receipts", "receipt", 'R'),
  PIN("pins", "pin", 'P'),
  CHANGELOG("data", "changelog", 'L'),
  SNAPSHOT("data", "snapshot", 'S'),
  FAILURE("failures", "failure", 'F');

  private final String folder;
  private final String extension;
  private final char tag;

  FileKind(String folder, String extension, char tag) {
    this.folder = folder;
    this.extension = extension;
    this.tag = tag;
  }

  public String folder() {
    return folder;
  }

  String extension() {
    return extension;
  }

  byte tag() {
    return (byte) tag;
  }
}
