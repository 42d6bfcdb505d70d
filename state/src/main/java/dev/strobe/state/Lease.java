package dev.strobe.state;

import dev.strobe.state.format.FileId;
import dev.strobe.state.format.FileKind;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An owner's signs of life, and the mark of how it left. They only tell a standby when to claim:
 * fencing is up to the claim. {@link LeaseWatch} is the standby's side.
 *
 * <p>The owner renews the lease only while a standby asks for that, so a job without one writes
 * nothing here until it leaves. It deletes the request now and then, to learn if a standby is left
 * to make it again. All of these files have empty payloads.
 */
public final class Lease {

  private static final Logger LOG = LoggerFactory.getLogger(Lease.class);

  private static final Duration TERM = Duration.ofSeconds(2);
  private static final Duration TERM_IF_CHARGED = Duration.ofSeconds(10);
  private static final int RENEWALS_PER_TERM = 5;
  private static final int TERMS_PER_REQUEST = 15;

  /**
   * How long an owner may overlook a request, where requests cost money. An idle job lists the
   * claims more often than this anyway, so its lease adds no request.
   */
  static final long NOTICE_MILLIS_IF_CHARGED = 15_000;

  private final CheckpointFiles files;
  private final Ownership ownership;
  private final FileId claim;
  private final long termMillis;
  private final AtomicBoolean left = new AtomicBoolean();
  private final CompletableFuture<OwnershipLostException> loss = new CompletableFuture<>();
  private final ThreadPool thread = new ThreadPool("lease", Executors::newSingleThreadExecutor);
  private volatile boolean renewing;

  // Only for the thread that steps.
  private @Nullable ClaimListing listing;
  private long listedAt;
  private long requestSeenAt;
  private long requestDeletedAt;
  private long renewals;
  private boolean failing;

  Lease(CheckpointFiles files, Ownership ownership) {
    // The next renewal is all the retrying that one needs.
    this.files = files.withoutRetries();
    this.ownership = ownership;
    this.claim = ownership.file();
    this.termMillis = ownership.claim().termMillis();
  }

  static int termMillis(@Nullable Duration chosen, CheckpointStorage storage) {
    Duration usual = storage.chargesByRequest() ? TERM_IF_CHARGED : TERM;
    return Math.toIntExact((chosen == null ? usual : chosen).toMillis());
  }

  /** Whether a standby has asked for the lease lately. */
  public boolean isWatched() {
    return renewing;
  }

  /** Calls the listener once {@link #step} has found that another process owns the checkpoint. */
  public void whenLost(Consumer<OwnershipLostException> listener) {
    var unused = loss.thenAccept(listener);
  }

  /** Asks storage once whether the claim is lost. If storage fails, it is not known to be. */
  public boolean isLost() {
    try {
      ownership.confirmAtOnce();
    } catch (CheckpointException | OwnershipLostException e) {
      LOG.debug("The claim is not confirmed", e);
    }
    return ownership.isKnownLost();
  }

  /**
   * Looks for rivals and standbys, and renews the lease if there is a standby.
   *
   * @param now milliseconds on a clock that never jumps
   * @return when to call again, which is {@code Long.MAX_VALUE} once the lease is over
   */
  public long step(long now) {
    if (left.get() || loss.isDone()) {
      return Long.MAX_VALUE;
    }
    try {
      ClaimListing found = look(now);
      answerRequest(found, now);
      failing = false;
    } catch (OwnershipLostException e) {
      if (!left.get()) {
        loss.complete(e);
      }
      return Long.MAX_VALUE;
    } catch (CheckpointException e) {
      if (renewing && !failing && !Thread.currentThread().isInterrupted()) {
        LOG.warn("Cannot renew the lease, so a standby may take over. {}", e.getMessage());
      }
      failing = true;
    }
    return now + termMillis / RENEWALS_PER_TERM;
  }

  private ClaimListing look(long now) {
    @SuppressWarnings("ReferenceEquality") // Whether a commit has made another listing.
    boolean isFresh = ownership.lastListing() != listing;
    boolean saves = files.storage().chargesByRequest() && !renewing;
    if (!saves || (!isFresh && now - listedAt >= NOTICE_MILLIS_IF_CHARGED)) {
      ownership.confirmAtOnce();
      isFresh = true;
    }
    ownership.failIfKnownLost();
    listedAt = isFresh ? now : listedAt;
    ClaimListing found = ownership.lastListing();
    listing = found;
    return found;
  }

  private void answerRequest(ClaimListing found, long now) {
    long requestMillis = TERMS_PER_REQUEST * termMillis;
    List<FileId> request = found.of(claim, FileKind.STANDBY);
    if (!request.isEmpty()) {
      requestDeletedAt = renewing ? requestDeletedAt : now;
      requestSeenAt = now;
      renewing = true;
    }
    if (!renewing) {
      return;
    }
    boolean isWanted = now - requestSeenAt < requestMillis;
    if (isWanted) {
      files.signal(new FileId(FileKind.LEASE, claim.generation(), ++renewals));
    }
    found.of(claim, FileKind.LEASE).forEach(old -> files.delete(old.path()));
    renewing = isWanted;
    if (!request.isEmpty() && now - requestDeletedAt >= requestMillis) {
      files.delete(request.get(0).path());
      requestDeletedAt = now;
    }
  }

  /** Calls {@link #step} on a thread of its own, so that no task or commit can delay it. */
  public void keep() {
    CheckpointSettings.Sleeper clock = CheckpointSettings.Sleeper.SYSTEM;
    thread
        .executor()
        .execute(
            () -> {
              try {
                for (long next = step(clock.ticks());
                    next != Long.MAX_VALUE;
                    next = step(clock.ticks())) {
                  clock.sleep(Math.max(1, next - clock.ticks()));
                }
              } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
              }
            });
  }

  /**
   * Ends the lease, and tells standbys why. Only the first call counts, and no commit may follow
   * it. If storage fails, that is logged, and the lease runs out instead.
   */
  public void leave(Departure how) {
    if (left.getAndSet(true) || ownership.isKnownLost()) {
      return;
    }
    try {
      if (how == Departure.STOPPED) {
        // A replaced owner's stop would lie beside the running job, and hold after the next
        // command.
        if (isLost()) {
          ownership.failIfKnownLost();
        }
        files.write(claim.withKind(FileKind.STOP), List.of(out -> {}));
        // A standby looks for a stop after its claim, so one of the two notices the other.
        ownership.confirmAtOnce();
      }
      files.signal(how.releaseOf(claim));
    } catch (CheckpointException | OwnershipLostException e) {
      if (how == Departure.STOPPED) {
        LOG.warn("A standby may go on with the job, although it was stopped. {}", e.getMessage());
      } else {
        LOG.debug("The lease is left to run out", e);
      }
    }
  }

  /** A command that no standby has waited for leaves no mark, so savepoints have none. */
  void close() {
    if (ownership.claim().isJob() || renewing) {
      leave(Departure.LET_GO);
    }
    left.set(true);
    thread.close(Long.MAX_VALUE);
  }
}
