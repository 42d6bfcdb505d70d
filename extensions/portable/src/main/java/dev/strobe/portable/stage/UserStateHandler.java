package dev.strobe.portable.stage;

import dev.strobe.operators.cells.CellRow;
import dev.strobe.operators.cells.RowStateInternals;
import dev.strobe.operators.element.ByteSink;
import dev.strobe.operators.element.ByteSource;
import dev.strobe.operators.element.Codec;
import dev.strobe.operators.pardo.KeyedRows;
import dev.strobe.portable.worker.Bundle;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.beam.model.fnexecution.v1.BeamFnApi;
import org.apache.beam.model.fnexecution.v1.BeamFnApi.ProcessBundleRequest.CacheToken;
import org.apache.beam.model.fnexecution.v1.BeamFnApi.StateKey;
import org.apache.beam.model.fnexecution.v1.BeamFnApi.StateRequest;
import org.apache.beam.model.fnexecution.v1.BeamFnApi.StateResponse;
import org.apache.beam.repackaged.strobe.runners.core.StateInternals;
import org.apache.beam.repackaged.strobe.runners.core.StateNamespaces;
import org.apache.beam.repackaged.strobe.runners.core.StateTag;
import org.apache.beam.repackaged.strobe.runners.core.StateTags;
import org.apache.beam.sdk.coders.ByteArrayCoder;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.state.BagState;
import org.apache.beam.sdk.state.MultimapState;
import org.apache.beam.sdk.state.OrderedListState;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.TimestampedValue;
import org.apache.beam.vendor.grpc.v1p69p0.com.google.protobuf.ByteString;
import org.joda.time.Instant;

/**
 * Answers a worker's requests for user state. What it appends to a bag or to a key of a multimap is
 * kept as one item, undecoded, so each page ends between two of the user's values.
 */
final class UserStateHandler implements StageClient.StateServer {
  private static final Coder<byte[]> BYTES = ByteArrayCoder.of();

  /** The token is new for each operator, so no worker uses state it cached before a restart. */
  private CacheToken token = newToken();

  private final KeyedRows<?> rows;
  private final StateInternals state;
  private final Coder<BoundedWindow> windowCoder;
  private final Codec<BoundedWindow> windows;
  private final UserStateSpec declared;
  private final WorkerTimers<?> timers;

  UserStateHandler(
      KeyedRows<?> rows,
      Coder<?> keyCoder,
      Coder<BoundedWindow> windowCoder,
      UserStateSpec spec,
      WorkerTimers<?> timers) {
    this.rows = rows;
    this.state = new RowStateInternals(rows.access(), () -> rows.access().key(Codec.of(keyCoder)));
    this.windowCoder = windowCoder;
    this.windows = Codec.of(windowCoder);
    this.declared = spec;
    this.timers = timers;
  }

  private static CacheToken newToken() {
    return CacheToken.newBuilder()
        .setUserState(CacheToken.UserState.getDefaultInstance())
        .setToken(ByteString.copyFromUtf8(UUID.randomUUID().toString()))
        .build();
  }

  @Override
  public void invalidateCaches() {
    token = newToken();
  }

  /** One state id of one key and window. */
  private final class Cell<S extends org.apache.beam.sdk.state.State> {
    private final byte[] key;
    private final BoundedWindow window;
    private final StateTag<S> tag;

    Cell(ByteString key, ByteString window, String id, StateSpec<S> spec) {
      this.key = key.toByteArray();
      this.window = windows.fromBytes(window.toByteArray());
      this.tag = StateTags.tagForSpec(id, spec);
    }

    <T> Supplier<Iterable<T>> reader(Function<S, Iterable<T>> read) {
      return () -> {
        rows.selectEncoded(key, window);
        Iterable<T> result = read.apply(bind());
        rows.access().done();
        return result;
      };
    }

    private void change(Consumer<S> write) {
      CellRow row = rows.selectEncoded(key, window);
      write.accept(bind());
      rows.release(row);
    }

    private S bind() {
      return state.state(StateNamespaces.window(windowCoder, window), tag);
    }

    StateResponse.Builder append(Consumer<S> write) {
      change(write);
      return StateResponse.newBuilder()
          .setAppend(BeamFnApi.StateAppendResponse.getDefaultInstance());
    }

    StateResponse.Builder clear(Consumer<S> write) {
      change(write);
      return StateResponse.newBuilder().setClear(BeamFnApi.StateClearResponse.getDefaultInstance());
    }
  }

  @Override
  public List<CacheToken> cacheTokens() {
    return List.of(token);
  }

  @Override
  public void finish(Bundle bundle) throws IOException, InterruptedException {
    if (declared.fence() != null) {
      declared.fence().await(bundle);
    }
  }

  @Override
  public void timers(String family, ByteSource encoded) {
    timers.apply(family, encoded);
  }

  @Override
  public StateResponse.Builder serve(StateRequest request, StatePager pages) {
    return switch (request.getStateKey().getTypeCase()) {
      case BAG_USER_STATE -> bag(request, pages);
      case MULTIMAP_USER_STATE -> mapValues(request, pages);
      case MULTIMAP_KEYS_USER_STATE -> mapKeys(request, pages);
      case MULTIMAP_ENTRIES_USER_STATE -> mapEntries(request, pages);
      case ORDERED_LIST_USER_STATE -> orderedList(request, pages);
      default -> unsupported(request);
    };
  }

  private StateResponse.Builder bag(StateRequest request, StatePager pages) {
    StateKey.BagUserState at = request.getStateKey().getBagUserState();
    Cell<BagState<byte[]>> cell =
        new Cell<>(at.getKey(), at.getWindow(), at.getUserStateId(), StateSpecs.bag(BYTES));
    return switch (request.getRequestCase()) {
      case GET -> pages.serve(request, cell.reader(BagState::read), item -> item);
      case APPEND -> cell.append(bag -> bag.add(appended(request)));
      case CLEAR -> cell.clear(BagState::clear);
      default -> unsupported(request);
    };
  }

  private StateResponse.Builder mapValues(StateRequest request, StatePager pages) {
    StateKey.MultimapUserState at = request.getStateKey().getMultimapUserState();
    var cell = multimap(at.getKey(), at.getWindow(), at.getUserStateId());
    byte[] mapKey = at.getMapKey().toByteArray();
    return switch (request.getRequestCase()) {
      case GET -> pages.serve(request, cell.reader(map -> map.get(mapKey).read()), item -> item);
      case APPEND -> cell.append(map -> map.put(mapKey, appended(request)));
      case CLEAR -> cell.clear(map -> map.remove(mapKey));
      default -> unsupported(request);
    };
  }

  private StateResponse.Builder mapKeys(StateRequest request, StatePager pages) {
    StateKey.MultimapKeysUserState at = request.getStateKey().getMultimapKeysUserState();
    var cell = multimap(at.getKey(), at.getWindow(), at.getUserStateId());
    return switch (request.getRequestCase()) {
      case GET -> pages.serve(request, cell.reader(map -> map.keys().read()), key -> key);
      case CLEAR -> cell.clear(MultimapState::clear);
      default -> unsupported(request);
    };
  }

  private StateResponse.Builder mapEntries(StateRequest request, StatePager pages) {
    StateKey.MultimapEntriesUserState at = request.getStateKey().getMultimapEntriesUserState();
    var cell = multimap(at.getKey(), at.getWindow(), at.getUserStateId());
    Coder<Object> values = declared.mapValues().get(at.getUserStateId());
    if (values == null || !request.hasGet()) {
      return unsupported(request);
    }
    return pages.serve(
        request,
        cell.reader(map -> map.keys().read()),
        key -> entry(key, cell.reader(map -> map.get(key).read()).get(), Codec.of(values)));
  }

  /** An entry states how many values it has, which only their coder can tell. */
  private static byte[] entry(byte[] key, Iterable<byte[]> items, Codec<Object> codec) {
    ByteSink values = new ByteSink();
    int count = 0;
    for (byte[] item : items) {
      values.write(item);
      ByteSource in = new ByteSource(item);
      do {
        Object unused = codec.read(in);
        count++;
      } while (in.hasMore());
    }
    ByteSink entry = new ByteSink();
    entry.write(key);
    entry.writeInt(count);
    entry.write(values.array(), 0, values.size());
    return entry.toByteArray();
  }

  private Cell<MultimapState<byte[], byte[]>> multimap(
      ByteString key, ByteString window, String id) {
    return new Cell<>(key, window, id, StateSpecs.multimap(BYTES, BYTES));
  }

  private StateResponse.Builder orderedList(StateRequest request, StatePager pages) {
    StateKey.OrderedListUserState at = request.getStateKey().getOrderedListUserState();
    Cell<OrderedListState<byte[]>> cell =
        new Cell<>(at.getKey(), at.getWindow(), at.getUserStateId(), StateSpecs.orderedList(BYTES));
    Instant from = Instant.ofEpochMilli(at.hasRange() ? at.getRange().getStart() : Long.MIN_VALUE);
    Instant limit = Instant.ofEpochMilli(at.hasRange() ? at.getRange().getEnd() : Long.MAX_VALUE);
    Codec<KV<Long, byte[]>> entries = Codec.of(KvCoder.of(VarLongCoder.of(), BYTES));
    return switch (request.getRequestCase()) {
      case GET ->
          pages.serve(
              request,
              cell.reader(list -> list.readRange(from, limit)),
              entry -> entries.toBytes(KV.of(entry.getTimestamp().getMillis(), entry.getValue())));
      case APPEND ->
          cell.append(
              list -> {
                for (ByteSource in = new ByteSource(appended(request)); in.hasMore(); ) {
                  KV<Long, byte[]> entry = entries.read(in);
                  list.add(
                      TimestampedValue.of(entry.getValue(), Instant.ofEpochMilli(entry.getKey())));
                }
              });
      case CLEAR -> cell.clear(list -> list.clearRange(from, limit));
      default -> unsupported(request);
    };
  }

  private static byte[] appended(StateRequest request) {
    return request.getAppend().getData().toByteArray();
  }

  private static StateResponse.Builder unsupported(StateRequest request) {
    return StateResponse.newBuilder()
        .setError(
            "Strobe does not support %s of %s"
                .formatted(request.getRequestCase(), request.getStateKey().getTypeCase()));
  }
}
