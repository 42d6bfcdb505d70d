package dev.strobe.flink.format;

import java.io.InputStream;

/** A range of bytes in one of a savepoint's files. */
record Section(SavepointFolder folder, String file, long start, long length) {
  /** The bytes between two offsets in this section. */
  Section slice(long from, long to) {
    if (from < 0 || to < from || to > length) {
      throw new SavepointException(
          "The savepoint's file %s is damaged: it has offsets that do not fit %s. %s"
              .formatted(folder.nameOf(SavepointFolder.METADATA), file, SavepointFolder.COPY_AGAIN),
          null);
    }
    return new Section(folder, file, start + from, to - from);
  }

  Input open() {
    return new Input(this, folder.read(this), length, /* exact= */ true);
  }

  Input open(boolean compressed) {
    if (!compressed) {
      return open();
    }
    InputStream frames = new SnappyFrames(open());
    return new Input(this, frames, length * SnappyFrames.MAX_RATIO, /* exact= */ false);
  }

  SavepointException damaged(String how) {
    return folder.damaged(file, how);
  }
}
