// Starts `sidle lsp`, which does all the work.

const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const settings = workspace.getConfiguration("sidle");
  const server = { command: settings.get("path"), args: ["lsp"] };
  const documentSelector = [{ scheme: "file", pattern: settings.get("files") }];
  client = new LanguageClient("sidle", "Sidle", server, { documentSelector });
  return client.start();
};

exports.deactivate = () => client?.stop();
