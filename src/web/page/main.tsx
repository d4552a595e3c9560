import { TriangleAlert } from "lucide-preact";
import { render, type JSX } from "preact";
import { useErrorBoundary } from "preact/hooks";
import { FleetScreen } from "./fleet/screen.tsx";
import { useRoute } from "./navigation.ts";
import { Empty } from "./parts/notice.tsx";
import { screenKeyOf } from "./route.ts";
import { SyncScreen } from "./sync/screen.tsx";

function App(): JSX.Element {
  const route = useRoute();
  const [error] = useErrorBoundary();
  // A page that has stopped drawing would go on showing its last verdicts as live.
  if (error) return <Crashed error={String(error)} />;
  // The key drops all that is held about one sync when another is opened.
  return route.screen === "fleet" ? (
    <FleetScreen route={route} />
  ) : (
    <SyncScreen key={screenKeyOf(route)} route={route} />
  );
}

function Crashed({ error }: { error: string }): JSX.Element {
  return (
    <main>
      <Empty alone icon={TriangleAlert} title="The page has failed">
        <pre>{error}</pre>
        <p>
          Reload it. If it fails again, <code>stabilizer status</code> has the same verdicts.
        </p>
      </Empty>
    </main>
  );
}

render(<App />, document.getElementById("app") ?? document.body);
