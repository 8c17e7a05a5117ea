-- Cut the paper into notebook cells. Listings become code, and all else plain Markdown.

if not quarto.doc.is_format("ipynb") then
  return {}
end

local TAGS = { blank = "exercise", check = "check", solution = "solution", plot = "plot" }
local PIXELS_AN_INCH = 150 -- sharp on most screens, and a notebook stays small
local SHOWN_AN_INCH = 96
local pngs = {}

local function draw(doc)
  pngs = require("pictures").as_png(doc, PIXELS_AN_INCH)
end

local function html(code)
  return pandoc.RawInline("html", code)
end

local function anchor(id)
  return html('<a id="' .. id .. '"></a>')
end

-- Colab shows no attachment and no SVG, so the picture goes into its own address, as a PNG.
local function embedded(image)
  local png = pngs[image.src]
  local kind, content = "image/png", png
  if not png then
    kind, content = pandoc.mediabag.fetch(image.src)
  end
  local address = pandoc.mediabag.make_data_uri(kind, content)
  local pixels = png and pandoc.image.size(png).width
  local width = png and (' width="%d"'):format(pixels * SHOWN_AN_INCH // PIXELS_AN_INCH) or ""
  local alt = (image.attributes["fig-alt"] or ""):gsub('[&<>"$]', function(sign)
    return "&#" .. sign:byte() .. ";"
  end)
  return html('<img src="' .. address .. '" alt="' .. alt .. '"' .. width .. ">")
end

-- Jupyter reads the text between two dollar signs as maths, unless a tag parts them.
local function plain_dollars(word)
  if word.text:find("$", 1, true) then
    return { html("<span>"), word, html("</span>") }
  end
end

local function captioned(float)
  local name = ("%s %d."):format(float.type, float.order.order)
  local words = quarto.utils.as_inlines(float.caption_long or {})
  local caption = pandoc.Inlines({ anchor(float.identifier), pandoc.Strong(name), pandoc.Space() })
  local blocks = quarto.utils.as_blocks(float.content)
  blocks:insert(float.type == "Table" and 1 or #blocks + 1, pandoc.Para(caption .. words))
  return blocks
end

-- Code from a chunk runs, and so does an exercise's. Any other is only there to be read.
local function mark_listings(div)
  local in_chunk = div.classes:includes("cell")
  return div:walk({
    CodeBlock = function(code)
      local in_exercise = code.classes:find_if(function(class)
        return TAGS[class]
      end)
      if code.classes:includes("python") and (in_chunk or in_exercise) then
        code.classes:insert("listing")
        return code
      end
    end,
  })
end

local function is_listing(block)
  return block.t == "CodeBlock" and block.classes:includes("listing")
end

-- A box that holds a listing is opened up, so that the listing can run.
local function quoted(callout)
  local blocks, has_listing = quarto.utils.as_blocks(callout.content), false
  blocks:walk({
    CodeBlock = function(code)
      has_listing = has_listing or is_listing(code)
    end,
  })
  if callout.title then
    blocks:insert(1, pandoc.Para(pandoc.Strong(quarto.utils.as_inlines(callout.title))))
  end
  return has_listing and blocks or pandoc.BlockQuote(blocks)
end

local function unwrapped(div)
  if div.classes:includes("hidden") then
    return {}
  elseif div.classes:includes("cell-output-stdout") then
    return pandoc.Div(div.content, { class = "output stream stdout" })
  elseif div.identifier ~= "refs" then
    return div.content
  end
end

local function code_cell(listing)
  local cell = pandoc.Div(pandoc.CodeBlock(listing.text), { class = "cell code" })
  for class, tag in pairs(TAGS) do
    if listing.classes:includes(class) then
      cell.attributes.tags = '["' .. tag .. '"]'
    end
  end
  return cell
end

local function cells(doc)
  local made, code = pandoc.Blocks({}), require("staged").code()
  if code then
    local hidden = { tags = '["setup"]', cellView = "form", jupyter = '{"source_hidden": true}' }
    made:insert(pandoc.Div(pandoc.CodeBlock(code.setup), pandoc.Attr("", { "cell", "code" }, hidden)))
  end
  for _, block in ipairs(doc.blocks) do
    local last = made[#made]
    local after_code = last and last.classes:includes("code")
    if is_listing(block) then
      made:insert(code_cell(block))
    elseif after_code and block.t == "Div" and block.classes:includes("output") then
      last.content:insert(block)
    elseif last and not after_code and block.t ~= "Header" then
      last.content:insert(block)
    else
      made:insert(pandoc.Div(block, { class = "cell markdown" }))
    end
  end
  doc.blocks = made
  doc.meta["link-citations"] = false -- a notebook's list of references has no anchors
  doc.meta.jupyter = {
    kernelspec = { name = "python3", display_name = "Python 3", language = "python" },
    language_info = { name = "python" },
  }
  return doc
end

return {
  { Pandoc = draw },
  { Div = mark_listings },
  { FloatRefTarget = captioned, Callout = quoted },
  {
    Div = unwrapped,
    Image = embedded,
    Str = plain_dollars,
    RawBlock = function()
      return {}
    end,
    CodeBlock = function(code)
      return code.classes:includes("hidden") and {} or nil
    end,
    Header = function(header)
      header.content:insert(anchor(header.identifier))
      return header
    end,
    Span = function(span)
      local start = span.identifier ~= "" and { anchor(span.identifier) } or {}
      return pandoc.Inlines(start) .. span.content
    end,
    Link = function(link)
      return pandoc.Link(link.content, link.target)
    end,
  },
  { Pandoc = cells },
}
