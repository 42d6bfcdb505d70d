package dev.strobe.console;

import static java.net.HttpURLConnection.HTTP_OK;
import static java.net.HttpURLConnection.HTTP_UNAVAILABLE;

import dev.strobe.console.health.Condition;
import dev.strobe.console.health.LatestHealth;
import dev.strobe.console.http.Reply;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** The routes for Kubernetes. They answer to any host name, so they tell only the condition. */
record Probes(LatestHealth health) {
  Map<String, Supplier<Reply>> byPath() {
    return Map.of(
        "/healthz", () -> answer(Condition::isAlive),
        "/readyz", () -> answer(Condition::isReady));
  }

  private Reply answer(Predicate<Condition> passes) {
    Condition condition = health.get().condition();
    return new Reply(
        passes.test(condition) ? HTTP_OK : HTTP_UNAVAILABLE, "text/plain", condition + "\n");
  }
}
