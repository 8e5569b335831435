-- A designer's session, through Neovim's own client. `.ci/editors` runs it in an empty folder.

local function save(path, lines)
  vim.fn.mkdir(vim.fs.dirname(path), "p")
  vim.fn.writefile(lines, path)
end

local function text(path)
  return table.concat(vim.api.nvim_buf_get_lines(vim.fn.bufnr(path or "%"), 0, -1, true), "\n")
end

local function await(what, holds)
  assert(vim.wait(30000, holds, 10), what .. " never came. The buffer has:\n" .. text() .. vim.inspect(vim.diagnostic.get(0)))
  print("ok: " .. what .. "\n")
end

local function has(part, path)
  return function() return vim.fn.bufloaded(vim.fn.bufnr(path or "%")) == 1 and text(path):find(part, 1, true) ~= nil end
end

-- Waits until the diagnostics of this severity mark just these words.
local function await_marks(what, severity, words)
  await(what, function()
    local marked = vim.tbl_map(function(it)
      return vim.api.nvim_buf_get_text(0, it.lnum, it.col, it.end_lnum, it.end_col, {})[1]
    end, vim.diagnostic.get(0, { severity = severity }))
    return vim.deep_equal(marked, words)
  end)
end

local function go_to(part)
  vim.cmd("1")
  assert(vim.fn.search("\\V" .. part, "c") > 0, part)
end

local function ask(method, more)
  local client = vim.lsp.get_clients({ bufnr = 0 })[1]
  local params = vim.tbl_extend("force", vim.lsp.util.make_position_params(0, client.offset_encoding), more or {})
  local response = assert(client:request_sync(method, params, 30000, 0))
  assert(not response.err, vim.inspect(response.err))
  return response.result
end

save("behaviours/mortal.ron", { '(params: { "hp": 3 }, rules: [(when: Is("hp <= 0"), do: [Despawn])])' })
save("behaviours/orc.ron", {
  "(\r",
  '    extends: "mortal",\r',
  '    tags: ["🐍é"], move: Step(sped: "1 + hp", heading: Toward(Playr)),\r',
  ")\r",
})
save("levels/cave.ron", { '(map: ["o..."], legend: { \'o\': (behaviour: "orc", params: { "hp": 2 }) })' })

vim.cmd.edit("behaviours/orc.ron")
await_marks("both errors, after non-ASCII text and with CRLF", "ERROR", { "sped", "Playr" })

go_to("sped")
vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.title:find("`speed`") end })
await("a fix", has("Step(speed:"))
await_marks("the error that is left", "ERROR", { "Playr" })

go_to("Playr")
local player = vim.iter(ask("textDocument/completion")):find(function(item) return item.label == "Player" end)
vim.lsp.util.apply_text_edits({ player.textEdit }, vim.fn.bufnr(), vim.lsp.get_clients()[1].offset_encoding)
await("a completion", has("Toward(Player))"))
await_marks("a clean file", "ERROR", {})

go_to("hp")
assert(ask("textDocument/hover").contents.value:find("hp = 3", 1, true))
assert(#ask("textDocument/references", { context = { includeDeclaration = true } }) == 4)

vim.fn.append(2, '    params: { "idle": 1 },')
await("a design warning", function()
  return vim.iter(vim.diagnostic.get(0, { severity = "WARN" })):any(function(it) return it.message:find("idle") end)
end)

go_to("hp")
vim.lsp.buf.rename("life")
await("a rename in a file that wasn't open", has('"life": 2', "levels/cave.ron"))

go_to("life")
-- Neovim holds back the changes of other buffers for a moment.
await("the renamed parent", function() return not vim.tbl_isempty(ask("textDocument/definition") or {}) end)
vim.lsp.buf.definition()
await("the parent's declaration", function() return vim.fn.expand("%:t") == "mortal.ron" end)
vim.cmd("silent s/Despawn/Despwn/")
vim.cmd.buffer("behaviours/orc.ron")
await_marks("the unsaved parent's error, in its child", "ERROR", { "mortal" })
vim.cmd.buffer("behaviours/mortal.ron")
vim.cmd("silent s/Despwn/Despawn/ | silent wall")

vim.cmd.buffer("levels/cave.ron")
go_to("orc")
vim.lsp.buf.rename("troll")
await("a behaviour's new file", function() return vim.uv.fs_stat("behaviours/troll.ron") ~= nil end)
vim.cmd("silent wall")
await_marks("a clean level", "ERROR", {})
local check = vim.system({ "sidle", "check" }):wait()
assert(check.code == 0, check.stderr)
