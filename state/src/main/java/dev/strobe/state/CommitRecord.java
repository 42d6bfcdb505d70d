package dev.strobe.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.strobe.state.format.Content;
import dev.strobe.state.format.FileId;
import dev.strobe.state.format.FileKind;
import dev.strobe.state.format.Section;
import dev.strobe.state.rocksdb.RocksFiles;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A commit, and the file that holds it. Numbers are big-endian.
 *
 * <pre>
 * payload  = self:id parent:id chosen:id madeAt:i64 commit fallback:commit?
 * commit   = epoch:i64 metadata:bytes stores
 * stores   = count:u32 store* origin*           (an origin for each store; format 1 has none)
 * store    = name:bytes start:u32 end:u32 count:u32 snapshot* count:u32 changelog:section*
 * origin   = digest:i64 count:u8 lastChangelog:section? inherited:stores
 * snapshot = rocksName:bytes section
 * section  = file:id offset:u64 length:u64 crc32c:u32
 * id       = generation:u64 number:u64          (0 and 0 for none)
 * bytes    = length:u32 byte*                   (names are UTF-8)
 * </pre>
 *
 * @param chosen the commit that a user last chose to go back to, among this commit's ancestors
 * @param madeAt milliseconds since 1970
 */
record CommitRecord(FileId file, FileId parent, FileId chosen, long madeAt, Commit commit)
    implements Content {
  static final FileId NONE = new FileId(FileKind.COMMIT, 0, 0);

  @Override
  public void writeTo(OutputStream stream) throws IOException {
    DataOutputStream out = new DataOutputStream(new BufferedOutputStream(stream));
    writeId(file, out);
    writeId(parent, out);
    writeId(chosen, out);
    out.writeLong(madeAt);
    writeCommit(commit, out);
    out.flush();
  }

  private static void writeCommit(Commit commit, DataOutputStream out) throws IOException {
    out.writeLong(commit.epoch());
    writeBytes(commit.metadata(), out);
    writeStores(commit.stores(), out);
    Commit fallback = commit.fallback();
    if (fallback != null) {
      writeCommit(fallback, out);
    }
  }

  private static void writeStores(List<StoreVersion> stores, DataOutputStream out)
      throws IOException {
    out.writeInt(stores.size());
    for (StoreVersion store : stores) {
      writeBytes(store.name().getBytes(UTF_8), out);
      out.writeInt(store.range().start());
      out.writeInt(store.range().end());
      out.writeInt(store.snapshot().size());
      for (Map.Entry<String, Section> entry : store.snapshot().entrySet()) {
        writeBytes(entry.getKey().getBytes(UTF_8), out);
        writeSection(entry.getValue(), out);
      }
      out.writeInt(store.changelogs().size());
      for (Section changelog : store.changelogs()) {
        writeSection(changelog, out);
      }
    }
    for (StoreVersion store : stores) {
      Section last = store.start().lastChangelog();
      out.writeLong(store.start().digest());
      out.writeBoolean(last != null);
      if (last != null) {
        writeSection(last, out);
      }
      writeStores(store.inherited(), out);
    }
  }

  /** Reads a commit's own file, or the copy of it in a pin. */
  static CommitRecord read(FileId file, CheckpointFiles files) {
    ByteBuffer in = ByteBuffer.wrap(files.readOnlySection(file));
    try {
      FileId self = readId(FileKind.COMMIT, in);
      if (file.kind() == FileKind.COMMIT && !self.equals(file)) {
        throw files.failure(file, "is damaged: it holds another commit's record");
      }
      FileId parent = readId(FileKind.COMMIT, in);
      FileId chosen = readId(FileKind.COMMIT, in);
      long madeAt = in.getLong();
      return new CommitRecord(self, parent, chosen, madeAt, readCommit(in));
    } catch (BufferUnderflowException | IllegalArgumentException e) {
      throw files.failure(file, "is damaged: it holds a malformed record");
    }
  }

  private static Commit readCommit(ByteBuffer in) {
    long epoch = in.getLong();
    byte[] metadata = readBytes(in);
    List<StoreVersion> stores = readStores(in);
    return new Commit(epoch, stores, metadata, in.hasRemaining() ? readCommit(in) : null);
  }

  /** Returns empty if the file is missing or damaged. */
  static Optional<CommitRecord> readIfIntact(FileId file, CheckpointFiles files) {
    try {
      return Optional.of(read(file, files));
    } catch (CheckpointException e) {
      if (e.isDamage()) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /** Every file that a restore from this commit, or from its fallback, reads. */
  Stream<FileId> files() {
    Stream<FileId> data =
        Stream.concat(Stream.of(commit), Stream.ofNullable(commit.fallback()))
            .flatMap(each -> each.stores().stream())
            .flatMap(StoreVersion::files);
    return Stream.concat(Stream.of(file), data);
  }

  private static List<StoreVersion> readStores(ByteBuffer in) {
    List<StoreVersion> stores = new ArrayList<>();
    for (int left = in.getInt(); left > 0; left--) {
      stores.add(readStore(in));
    }
    if (in.hasRemaining()) {
      stores.replaceAll(store -> readOrigin(store, in));
    }
    return stores;
  }

  private static StoreVersion readOrigin(StoreVersion store, ByteBuffer in) {
    StorePosition start =
        new StorePosition(in.getLong(), in.get() == 0 ? null : readSection(FileKind.CHANGELOG, in));
    return new StoreVersion(
        store.name(), store.range(), store.snapshot(), store.changelogs(), readStores(in), start);
  }

  private static StoreVersion readStore(ByteBuffer in) {
    String name = new String(readBytes(in), UTF_8);
    KeyGroupRange range = new KeyGroupRange(in.getInt(), in.getInt());
    Map<String, Section> snapshot = new HashMap<>();
    for (int left = in.getInt(); left > 0; left--) {
      String rocksName = new String(readBytes(in), UTF_8);
      if (!RocksFiles.isNeeded(rocksName)) {
        throw new IllegalArgumentException("Not a name that RocksDB gives: " + rocksName);
      }
      snapshot.put(rocksName, readSection(FileKind.SNAPSHOT, in));
    }
    List<Section> changelogs = new ArrayList<>();
    for (int left = in.getInt(); left > 0; left--) {
      changelogs.add(readSection(FileKind.CHANGELOG, in));
    }
    return StoreVersion.first(name, range, snapshot, changelogs, List.of());
  }

  static void writeSection(Section section, DataOutputStream out) throws IOException {
    writeId(section.file(), out);
    out.writeLong(section.offset());
    out.writeLong(section.length());
    out.writeInt(section.checksum());
  }

  static Section readSection(FileKind kind, ByteBuffer in) {
    return new Section(readId(kind, in), in.getLong(), in.getLong(), in.getInt());
  }

  private static void writeId(FileId id, DataOutputStream out) throws IOException {
    out.writeLong(id.generation());
    out.writeLong(id.number());
  }

  private static FileId readId(FileKind kind, ByteBuffer in) {
    return new FileId(kind, in.getLong(), in.getLong());
  }

  private static void writeBytes(byte[] bytes, DataOutputStream out) throws IOException {
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  private static byte[] readBytes(ByteBuffer in) {
    int length = in.getInt();
    if (length < 0 || length > in.remaining()) {
      throw new BufferUnderflowException();
    }
    byte[] bytes = new byte[length];
    in.get(bytes);
    return bytes;
  }
}
