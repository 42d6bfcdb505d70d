package dev.strobe.console;

import com.fasterxml.jackson.databind.JsonNode;
import dev.strobe.console.http.Query;
import dev.strobe.console.http.Reply;
import dev.strobe.console.http.Route;
import dev.strobe.console.view.HotKeys;
import dev.strobe.console.view.StatusCollector;
import dev.strobe.console.view.TimeStats;
import dev.strobe.console.view.WatermarkChain;
import dev.strobe.execution.operator.Hold;
import java.io.IOException;
import java.util.Map;
import java.util.function.Supplier;

/** The console's URL paths and their handlers. {@code docs/console.md} promises them to users. */
record Routes(
    Overview overview,
    StatusCollector collector,
    Supplier<JsonNode> options,
    Meters meters,
    Actions actions,
    Scaling scaling,
    Letters letters,
    Inside inside,
    KeyReads keys) {
  private static final String API = "/api/v1/";

  /** What looks into the job's tasks. */
  record Inside(TimeStats time, HotKeys keys, Inspections inspections) {}

  /** Computes the value that a route of the API sends as JSON. */
  private interface JsonHandler {
    Object answer(Query query) throws IOException;
  }

  /** The routes that need no running job. */
  static Map<String, Route> pageAndMetrics(Supplier<String> scrape) {
    Map<String, Route> routes = PageFiles.byPath();
    routes.put(
        "/metrics", Route.open(query -> Reply.of("text/plain; version=0.0.4", scrape.get())));
    return routes;
  }

  Map<String, Route> byPath() {
    Map<String, Route> routes = pageAndMetrics(meters::scrape);
    routes.put(API + "job", open(overview::read));
    routes.put(API + "steps", open(query -> collector.latest().steps()));
    routes.put(API + "history", open(query -> collector.history().points()));
    routes.put(API + "commits", open(query -> collector.commits()));
    routes.put(API + "errors", guarded("GET", query -> collector.errors()));
    routes.put(API + "metrics", open(query -> collector.latest().metrics()));
    routes.put(API + "options", guarded("GET", query -> options.get()));
    routes.put(API + "watermark", open(this::chainFor));
    routes.put(API + "state", guarded("GET", keys::lookUp));
    routes.put(API + "state/largest", guarded("GET", keys::largestKeys));
    routes.put(API + "time", open(query -> inside.time().stages()));
    routes.put(
        API + "hot-keys", open(query -> inside.keys().in(collector.latest(), query.hasToken())));
    routes.put(API + "flame", guarded("POST", inside.inspections()::flame));
    routes.put(API + "sample", guarded("POST", inside.inspections()::sample));
    routes.put(API + "dead-letters", guarded("GET", letters::list));
    routes.put(API + "dead-letters/feed-back", guarded("POST", letters::feedBack));
    routes.put(API + "dead-letters/discard", guarded("POST", letters::discard));
    routes.put(API + "savepoint", guarded("POST", actions::savepoint));
    routes.put(API + "scale", new Route("POST", true, scaling::scale));
    routes.put(API + "drain", guarded("POST", actions::drain));
    routes.put(API + "stop", guarded("POST", actions::stop));
    return routes;
  }

  private WatermarkChain chainFor(Query request) {
    return collector.whyIsItHeld(
        request.required("step"), request.hasToken() ? Hold::describeWithPosition : Hold::cause);
  }

  private static Route open(JsonHandler handler) {
    return Route.open(query -> Reply.json(handler.answer(query)));
  }

  private static Route guarded(String method, JsonHandler handler) {
    return new Route(method, true, query -> Reply.json(handler.answer(query)));
  }
}
