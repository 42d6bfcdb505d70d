package dev.strobe.execution.letters;

import static java.util.Objects.requireNonNull;

import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.plan.StepName;
import dev.strobe.state.ByteStore;
import dev.strobe.state.KeyGroupRange;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * Reads and edits the store of a job's dead letters. That store belongs to no step, so letters are
 * untouched by rescaling, and outlast their step. A commit without letters has no such store.
 *
 * <pre>
 * byte 1, long epoch, int index: long timestamp, boolean marked, UTF note,
 *   int segments of its step's name, and for each: UTF kind, UTF text
 * byte 2, long epoch, int index: the contents of its call
 * </pre>
 */
public record LetterStore(ByteStore store) {
  /** The store's name in a commit. No step can have it, since a role follows a transform's name. */
  public static final String NAME = " [dead letters]";

  public static final KeyGroupRange RANGE = new KeyGroupRange(0, Plan.KEY_GROUPS);

  private static final byte LETTERS = 1;
  private static final byte CONTENTS = 2;
  private static final int PAGE_ENTRIES = 1024;
  private static final int LONGEST_NOTE = 2000;

  /** Returns all letters, oldest first. */
  public List<DeadLetter> list() {
    List<DeadLetter> letters = new ArrayList<>();
    byte[] from = {LETTERS};
    while (true) {
      List<ByteStore.Entry> page = store.scan(from, new byte[] {CONTENTS}, PAGE_ENTRIES);
      if (page.isEmpty()) {
        return letters;
      }
      for (ByteStore.Entry entry : page) {
        ByteBuffer key = ByteBuffer.wrap(entry.key()).position(1);
        letters.add(decode(new DeadLetter.Id(key.getLong(), key.getInt()), entry.value()));
        from = Arrays.copyOf(entry.key(), entry.key().length + 1);
      }
    }
  }

  public Optional<DeadLetter> find(DeadLetter.Id id) {
    return Optional.ofNullable(store.get(keyOf(LETTERS, id))).map(bytes -> decode(id, bytes));
  }

  /** Returns the letter's call, as its operator has encoded it. This is users' data. */
  public byte[] contentsOf(DeadLetter letter) {
    return requireNonNull(store.get(keyOf(CONTENTS, letter.id())));
  }

  public void add(DeadLetter letter, byte[] contents) {
    update(letter);
    store.put(0, keyOf(CONTENTS, letter.id()), contents);
  }

  /** Stores a changed mark, note or step. */
  public void update(DeadLetter letter) {
    store.put(0, keyOf(LETTERS, letter.id()), encode(letter));
  }

  public void discard(DeadLetter letter) {
    store.delete(keyOf(LETTERS, letter.id()));
    store.delete(keyOf(CONTENTS, letter.id()));
  }

  public boolean isEmpty() {
    return store.scan(new byte[] {LETTERS}, new byte[] {CONTENTS}, 1).isEmpty();
  }

  private static byte[] keyOf(byte space, DeadLetter.Id id) {
    return ByteBuffer.allocate(1 + Long.BYTES + Integer.BYTES)
        .put(space)
        .putLong(id.epoch())
        .putInt(id.index())
        .array();
  }

  private static byte[] encode(DeadLetter letter) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataOutputStream out = new DataOutputStream(bytes)) {
      out.writeLong(letter.timestamp());
      out.writeBoolean(letter.marked());
      out.writeUTF(letter.note().substring(0, Math.min(letter.note().length(), LONGEST_NOTE)));
      out.writeInt(letter.step().segments().size());
      for (StepName.Segment segment : letter.step().segments()) {
        out.writeUTF(segment.kind().name());
        out.writeUTF(segment.text());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  private static DeadLetter decode(DeadLetter.Id id, byte[] bytes) {
    try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes))) {
      long timestamp = in.readLong();
      boolean marked = in.readBoolean();
      String note = in.readUTF();
      List<StepName.Segment> path = new ArrayList<>();
      for (int i = in.readInt(); i > 0; i--) {
        path.add(new StepName.Segment(StepName.Kind.valueOf(in.readUTF()), in.readUTF()));
      }
      return new DeadLetter(id, new StepName(path), timestamp, marked, note);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
