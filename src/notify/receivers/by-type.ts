import { isChat, type Destination } from "../destination.ts";
import { chat } from "./chat.ts";
import { gitea } from "./gitea.ts";
import { gitHub } from "./github.ts";
import { gitLab } from "./gitlab.ts";
import { googleChatBody } from "./google-chat.ts";
import type { Receiver } from "./receiver.ts";
import { slackBody } from "./slack.ts";
import { teamsBody } from "./teams.ts";
import { webhook } from "./webhook.ts";

const CHAT_BODIES = { slack: slackBody, teams: teamsBody, "google-chat": googleChatBody };

export function receiverFor(destination: Destination, cluster: string): Receiver {
  if (destination.type === "webhook") return webhook(destination, cluster);
  if (isChat(destination)) return chat(destination, cluster, CHAT_BODIES[destination.type]);
  const { type, login } = destination;
  if (type === "github" || "app" in login) return gitHub(destination, cluster);
  return (type === "gitlab" ? gitLab : gitea)(destination, cluster, login.tokenFile);
}
