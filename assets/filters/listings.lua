-- In the paper's web page, box each listing with what it prints, and add the scripts that run it.

if not quarto.doc.is_format("html") then
  return {}
end

local code = require("staged").code()
local SCRIPTS = { "python.js", "editor.js", "listings.js" }

local function asset(name)
  local file = assert(io.open(quarto.utils.resolve_path("../" .. name), "rb"))
  local text = file:read("a")
  file:close()
  return text
end

local function python_in(block)
  local found = nil
  pandoc.Div(block):walk({
    CodeBlock = function(listing)
      found = found or (listing.classes:includes("python") and listing)
    end,
  })
  return found
end

-- A chunk's listing runs, and so does an exercise's blank. Any other code is only there to be read.
local function chunk(div)
  local listing = python_in(div.content)
  if listing and not listing.classes:includes("hidden") then
    div.classes:insert("listing")
    return div
  end
end

local function exercise(div)
  local content, blank = pandoc.Blocks({}), nil
  for _, block in ipairs(div.content) do
    if block.t == "CodeBlock" and block.classes:includes("blank") then
      blank = pandoc.Div(block, { class = "listing" })
      content:insert(blank)
    elseif blank and block.t == "CodeBlock" and block.classes:includes("check") then
      blank.attributes["data-check"] = block.text
    else
      content:insert(block)
    end
  end
  div.content = content
  return div
end

local function with_scripts(doc)
  code.page.worker = asset("scripts/worker.js")
  local lines = { "const setup = " .. quarto.json.encode(code.page) .. ";" }
  for _, name in ipairs(SCRIPTS) do
    table.insert(lines, asset("scripts/" .. name))
  end
  quarto.doc.include_text("in-header", "<style>" .. asset("styles/listings.css") .. "</style>")
  quarto.doc.include_text("after-body", '<script type="module">' .. table.concat(lines, "\n") .. "</script>")
  return doc
end

local function say_what_is_missing(doc)
  local line = "This page was made without its Python, so its code runs only in report.ipynb."
  doc.blocks:insert(1, pandoc.Para(pandoc.Emph(line)))
  return doc
end

if not code then
  return {}
elseif not code.page.runtime then
  return { Pandoc = say_what_is_missing }
end
return {
  Div = function(div)
    if div.classes:includes("exercise") then
      return exercise(div)
    end
    return div.classes:includes("cell") and chunk(div) or nil
  end,
  Pandoc = with_scripts,
}
