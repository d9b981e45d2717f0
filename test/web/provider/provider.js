// A real OIDC provider for the console's tests. It listens on loopback behind the test's TLS proxy, and prints its port.
// Usage: node provider.js ISSUER CLIENT_SECRET REDIRECT_URI...
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { createServer } from "node:http";
import Provider from "oidc-provider";

const [issuer, secret, ...redirects] = process.argv.slice(2);

const groupsOf = {
  geo: ["geo"],
  crowded: ["geo", ...Array.from({ length: 200 }, () => randomUUID())], // its token needs three cookies
  visitor: [],
};
const claimsOf = (account) => ({ email: `${account}@example.com`, groups: groupsOf[account] });
const api = "urn:batchyard";

const provider = new Provider(issuer, {
  clients: [
    { client_id: "console", client_secret: secret, redirect_uris: redirects },
    { client_id: "public", token_endpoint_auth_method: "none", redirect_uris: redirects },
  ],
  jwks: { keys: [generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" })] },
  cookies: { keys: [randomUUID()] },
  pkce: { required: () => true },
  claims: { email: ["email"], groups: ["groups"] },
  conformIdTokenClaims: false, // the claims go into the ID token, as most providers have it
  findAccount: (_, account) => ({ accountId: account, claims: () => ({ sub: account, ...claimsOf(account) }) }),
  extraTokenClaims: (_, token) => claimsOf(token.accountId),
  ttl: { AccessToken: 3600, Grant: 3600, IdToken: 3600, Interaction: 3600, Session: 3600 },
  features: {
    devInteractions: { enabled: false }, // their pages load a font from the internet
    // Only the public client gets a JWT as its access token.
    resourceIndicators: {
      defaultResource: (_, client) => (client.clientId === "public" ? api : undefined),
      useGrantedResource: () => true,
      getResourceServerInfo: () => ({ scope: "email", audience: "batchyard", accessTokenFormat: "jwt" }),
    },
  },
  // Nobody is asked for consent.
  async loadExistingGrant({ oidc }) {
    const grant = new provider.Grant({ clientId: oidc.client.clientId, accountId: oidc.session.accountId });
    grant.addOIDCScope("openid email groups");
    grant.addResourceScope(api, "email");
    await grant.save();
    return grant;
  },
});
provider.proxy = true;

// The login page has a link for each account, and one that cancels.
async function logIn(request, response) {
  const choice = new URL(request.url, issuer).searchParams.get("as");
  if (choice === null) {
    const links = [...Object.keys(groupsOf), "cancel"].map((name) => `<a id="as-${name}" href="?as=${name}">${name}</a>`);
    response.setHeader("Content-Type", "text/html");
    response.end(links.join(" "));
    return;
  }
  const refusal = { error: "access_denied", error_description: "<b>Cancelled</b> by the person" };
  await provider.interactionFinished(request, response, choice === "cancel" ? refusal : { login: { accountId: choice } });
}

const serveProvider = provider.callback();
const server = createServer((request, response) => {
  if (request.url.startsWith("/interaction/")) logIn(request, response);
  else serveProvider(request, response);
});
server.listen(0, "127.0.0.1", () => console.log(server.address().port));

// It ends with the test, even if that is killed.
process.stdin.on("end", () => process.exit()).resume();
