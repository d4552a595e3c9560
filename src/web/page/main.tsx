import { render, type JSX } from "preact";
import { FleetScreen } from "./fleet/screen.tsx";
import { useRoute } from "./navigation.ts";
import { screenKeyOf } from "./route.ts";
import { SyncScreen } from "./sync/screen.tsx";

function App(): JSX.Element {
  const route = useRoute();
  // The key drops all that is held about one sync when another is opened.
  return route.screen === "fleet" ? (
    <FleetScreen route={route} />
  ) : (
    <SyncScreen key={screenKeyOf(route)} route={route} />
  );
}

render(<App />, document.getElementById("app") ?? document.body);
